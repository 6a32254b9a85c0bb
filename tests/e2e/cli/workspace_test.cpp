#include "tests/e2e/cli/course.hpp"

namespace cudalab::test {

TEST_CASE("list shows what was graded, but only of the student's own work") {
  const MiniatureCourse course;
  const auto listed = [&] {
    course.cudalab({"list", "--json", "list.json"});
    return course.json("list.json")["labs"][0];
  };
  CHECK(course.cudalab({"grade", "one", "--submission", "solutions"}).status == 0);
  CHECK(listed()["status"] == "new");
  CHECK(course.cudalab({"grade", "one"}).status == 1);
  CHECK(listed()["status"] == "fail");
  course.write("labs/one/one.cu", kAnswer);
  CHECK(listed()["edited"] == true);
  CHECK(course.cudalab({"grade", "one"}).status == 0);
  CHECK(listed()["status"] == "pass");
  CHECK(mentions(course.cudalab({"list"}).out, "> two"));
}

TEST_CASE("list groups the labs by part") {
  const MiniatureCourse course;
  CHECK(course.cudalab({"list"}).out.starts_with("> one"));
  course.write("labs/one/lab.yaml", course.read("labs/one/lab.yaml") + "part: First steps\n");
  const std::string mixed = course.cudalab({"list", "--json", "list.json"}).out;
  CHECK_MESSAGE(mixed.starts_with("First steps  0 of 1 passed\n> one"), mixed);
  CHECK_MESSAGE(mentions(mixed, "\n\nOther labs  0 of 1 passed\n  two"), mixed);
  CHECK(course.json("list.json")["labs"][0]["part"] == "First steps");
  course.write("labs/two/lab.yaml", course.read("labs/two/lab.yaml") + "part: First Steps\n");
  CHECK(course.cudalab({"list", "--json", "list.json"}).out.starts_with("First steps  0 of 2 passed\n"));
  CHECK(course.json("list.json")["labs"][1].contains("part"));
}

TEST_CASE("a progress file that cannot be read is named and kept, and grading goes on") {
  const MiniatureCourse course;
  course.write("labs/one/one.cu", kAnswer);
  const std::map<std::string, std::string> problems{
      {R"({"format": 1, "la)", "is damaged"},
      {R"({"format": 1})", "is damaged"},
      {R"({"format": 2, "lessons": []})", "was written by a newer version"}};
  for (const auto& [text, problem] : problems) {
    course.write(".cudalab/progress.json", text);
    const Finished list = course.cudalab({"list"});
    CHECK(list.status == 2);
    CHECK(mentions(list.err, ".cudalab/progress.json " + problem));
    CHECK(course.cudalab({"grade", "one"}).status == 0);
    CHECK(course.read(".cudalab/progress.json") == text);
  }
}

TEST_CASE("progress that the released version wrote opens whole") {
  const MiniatureCourse course;
  course.write("labs/one/one.cu", kAnswer);
  course.write(".cudalab/progress.json", read_file(source_path("tests/e2e/cli/released/progress.json")));
  nlohmann::json stored = course.json(".cudalab/progress.json");
  CHECK(mentions(course.cudalab({"list", "--json", "list.json"}).out, "> two"));
  CHECK(course.read("list.json") == read_file(source_path("tests/e2e/cli/released/list.json")));
  const std::string hint = course.cudalab({"hint"}).out;
  CHECK(mentions(hint, stored["labs"]["two"]["failure"].get<std::string>()));
  CHECK(mentions(hint, "two: hint 2 of 3\n  Begin with a kernel."));
  stored["labs"]["two"]["hints_seen"] = {0, 2};
  CHECK(course.json(".cudalab/progress.json") == stored);
}

TEST_CASE("a lab can be named by its path") {
  const MiniatureCourse course;
  for (const char* name : {"Two", "two.cu", "labs/two/", "./labs/two/two.cu"}) {
    CHECK_MESSAGE(course.cudalab({"hint", name, "--seen"}).out.starts_with("two: "), name);
  }
}

TEST_CASE("hints follow what failed last, then the general steps") {
  const MiniatureCourse course;
  CHECK(mentions(course.cudalab({"hint"}).out, "one: hint 1 of 3\n  Begin with a kernel."));
  course.write("labs/two/two.cu", "void solve(int* out, int n) { out[0] = n; }\n");
  course.cudalab({"grade", "two"});
  for (const char* hint : {"Use the index.", "Begin with a kernel.", "Free it.", "two: you have seen 3 of 3"}) {
    CHECK(mentions(course.cudalab({"hint"}).out, hint));
  }
}

TEST_CASE("watch grades on save and moves on, with no terminal and no input") {
  const MiniatureCourse course;
  const Finished watch = course.shell(R"(
    await() { until grep -qs "$1" log; do kill -0 $watcher; sleep 0.1; done; }
    "$CUDALAB" watch > log < /dev/null & watcher=$!
    await 'Save labs/one/one.cu'; cp solutions/one/one.cu labs/one/
    await 'Save labs/two/two.cu'; cp solutions/two/two.cu labs/two/
    wait $watcher)");
  const std::string log = course.read("log");
  INFO(log);
  CHECK(watch.status == 0);
  for (const char* part : {"one: FAIL", "one: PASS", "The next lab is two", "two: PASS", "Every lab has passed"})
    CHECK(mentions(log, part));
}

TEST_CASE("watch obeys its keys") {
  const Finished watch = MiniatureCourse().cudalab({"watch"}, "h\nl\nn\ng\nq\n");
  INFO(watch.out);
  CHECK(watch.status == 0);
  for (const char* part : {"Begin with a kernel.", "0 of 2 labs passed", "The next lab is two", "two: FAIL"})
    CHECK(mentions(watch.out, part));
}

}  // namespace cudalab::test
