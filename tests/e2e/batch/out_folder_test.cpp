#include <doctest/doctest.h>

#include "tests/support/small_class.hpp"

namespace cudalab::test {
namespace {

TEST_CASE_FIXTURE(SmallCourse, "--out refuses a folder that holds other files, or that overlaps the input") {
  hand_in("ana/total.cu", right);
  std::string cause;
  SUBCASE("someone else's folder") {
    write_file(out / "grades.csv", "last year's marks");
    cause = "already holds grades.csv, which no batch wrote";
  }
  SUBCASE("the input itself") { out = folder / "", cause = "cannot be both the input and --out"; }
  SUBCASE("a student's folder") { out = folder / "ana", cause = "lies among the students' work"; }
  SUBCASE("a new folder in a student's") { out = folder / "ana/marks", cause = "lies among the students' work"; }
  SUBCASE("the course's labs") { out = lab / "marks", cause = "would mix the output with the course's folder"; }
  SUBCASE("its own copy of the sources") {
    batch();
    folder = out / "sources/total";
    cause = "lies where this batch writes its results";
  }
  const auto listing = [&] { return run_command({"find", scratch.path(), "-printf", "%p %s %m\n"}).out; };
  const std::string before = listing();
  const Finished refused = batch();
  CHECK(refused.status == 2);
  CHECK_MESSAGE(mentions(refused.err, cause), refused.err);
  CHECK(listing() == before);
}

TEST_CASE_FIXTURE(SmallCourse, "--out may be a new folder beside the students' folders") {
  hand_in("ana/total.cu", right);
  out = folder / "marks";
  batch();
  CHECK(batch().status == 0);
  CHECK(rows_of("grades.csv") == "ana,6,6\n");
}

TEST_CASE_FIXTURE(SmallCourse, "what a person adds to the folder or edits in it is never lost") {
  hand_in("ana/total.cu", right);
  hand_in("ben/total.cu", right);
  batch();
  for (const char* name : {"feedback/ben/notes.txt", "sources/total/last year/total.cu"})
    write_file(out / name, "my notes");
  for (const char* name :
       {"grades.csv", "feedback/ana/index.html", "feedback/ben/total.html", "sources/total/ben/total.cu"})
    append_to(out / name, "my edit");
  std::filesystem::remove(folder / "ben/total.cu");

  CHECK(mentions(batch().out, "kept: 3 files"));
  CHECK(rows_of("grades.csv") == "ana,6,6\nben,0,0\n");
  for (const char* name : {"feedback/ben/notes.txt", "sources/total/last year/total.cu"})
    CHECK(read_file(out / name) == "my notes");
  for (const char* name : {"kept/grades.csv", "feedback/ana/index.html", "kept/feedback/ben/total.html",
                           "kept/sources/total/ben/total.cu"}) {
    CHECK(read_file(out / name).ends_with("my edit"));
  }
}

TEST_CASE_FIXTURE(SmallCourse, "a second batch, or another class, cannot spoil the folder") {
  hand_in("ana/total.cu", right);
  batch();
  const Finished locked =
      run_command({"flock", out / ".cudalab-batch/lock", build_path("bin/cudalab"), "batch", folder, "--out", out},
                  {.folder = course});
  CHECK(locked.status == 2);
  CHECK(mentions(locked.err, "another cudalab is writing to"));

  folder = scratch.path() / "other section";
  hand_in("ben/total.cu", wrong);
  CHECK(mentions(batch().err, "holds the results of another class"));
  CHECK(rows_of("grades.csv") == "ana,6,6\n");
}

TEST_CASE_FIXTURE(SmallCourse, "a result that cannot be written is an error") {
  hand_in("ana/total.cu", right);
  batch();
  std::filesystem::remove(out / "canvas.csv");
  std::filesystem::create_directory(out / "canvas.csv");
  const Finished failed = batch();
  CHECK(failed.status == 2);
  CHECK(mentions(failed.err, "cannot write"));
}

TEST_CASE_FIXTURE(SmallCourse, "a folder of cudalab 0.1 keeps its grades, seed, overrides and sheets") {
  copy_data("release-0.1/class", folder);
  copy_data("release-0.1/marks", out);
  const std::string grades = rows_of("grades.csv"), canvas = read_file(out / "canvas.csv");
  const std::string page = read_file(out / "feedback/Ben Ode/total.html");
  SUBCASE("with the same submissions") {
    const std::string worksheet = rows_of("moodle.csv");
    const Finished run = batch();
    INFO(run.out, run.err);
    CHECK(!mentions(run.out, "moved"));
    CHECK(!mentions(run.out, "needs a person"));
    CHECK(rows_of("grades.csv") == grades);
    CHECK(rows_of("moodle.csv") == worksheet);
    CHECK(read_file(out / "canvas.csv") == canvas);
  }
  SUBCASE("with new submissions") {
    hand_in("Ana Li_12_assignsubmission_file/total.cu", wrong);
    hand_in("Ben Ode_13_assignsubmission_file/total.cu", right);
    batch();
    CHECK(rows_of("moodle.csv") ==
          "Participant 12,Ana Li,0.00,100.00\nParticipant 13,Ben Ode,,100.00\nParticipant 14,Cy Lam,66.67,100.00\n");
  }
  CHECK(mentions(read_file(out / "results/Ana Li/total.json"), "\"seed\": 5027496475675940"));
  CHECK(read_file(out / "kept/feedback/Ben Ode/total.html") == page);
  for (const char* name : {"", "batch.json", "overrides.csv", "kept/results/Ana Li/total.json"})
    CHECK(is_private(out / name));
}

}  // namespace
}  // namespace cudalab::test
