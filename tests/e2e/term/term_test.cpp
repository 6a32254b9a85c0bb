// A term as an instructor runs it: twelve students, once through Canvas and once through Moodle. They share two answers
// to one small lab, so that little has to be compiled.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "tests/support/small_class.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

enum class Work : std::uint8_t { right, wrong, late, draft, none };

struct Classmate {
  const char *first, *last;
  Work work;
};

/// The student at index N has the Canvas id 40+N, and is Moodle's participant 10+N.
constexpr auto kClass = std::to_array<Classmate>({{"Ana", "Li", Work::right},
                                                  {"Ben", "Ode", Work::wrong},
                                                  {"Cai", "Wu", Work::late},
                                                  {"Dee", "Roy", Work::late},
                                                  {"Eve", "Kos", Work::none},
                                                  {"Fay", "Dam", Work::none},
                                                  {"Gus", "Paz", Work::none},
                                                  {"Hal", "Ito", Work::right},
                                                  {"Ida", "Fox", Work::right},
                                                  {"Jon", "Bak", Work::draft},
                                                  {"Kim", "Sun", Work::wrong},
                                                  {"Zoë", "Nur", Work::right}});

/// The lab is worth 6 points, and its report 4.
struct Term : SmallCourse {
  fs::path roster = scratch.path() / "roster.csv", emailed = scratch.path() / "e-mailed";

  Term() {
    write_file(course / "course.yaml",
               "format: 1\nlate: {percent_per_day: 10, max_percent: 50}\ndue: {total: 2026-10-12 23:59}\n"
               "by_hand: {total: {report: 4}}\n");
  }

  const std::string& answer_of(const Classmate& student) const { return student.work == Work::wrong ? wrong : right; }

  /// From here on, the batch reads the zip file.
  void zip_the_download() {
    const fs::path zip = scratch.path() / "download.zip";
    REQUIRE(run_command({"cmake", "-E", "tar", "cf", zip, "--format=zip", "."},
                        {.folder = folder, .environment = {"LC_ALL=C.UTF-8"}})
                .status == 0);
    folder = zip;
  }

  /// The first batch, then Gus's late work, then the staff's own points. The last run is given no option again.
  Finished run_term(const std::vector<std::string>& options) const {
    const Finished first = batch(options);
    INFO(first.out, first.err);
    REQUIRE(first.status == 1);
    CHECK(mentions(first.out, "12 students, 1 lab"));
    CHECK(mentions(first.out, "total/report has no points in overrides.csv for 9 students"));

    write_file(emailed / "Gus Paz/total.cu", right + "// sorry that it is late\n");
    const Finished added = batch({"--add", emailed, "--handed-in", "2026-10-14 09:30"});
    CHECK_MESSAGE(mentions(added.err, "1 submission to grade"), added.err);
    CHECK(mentions(added.out, "total: 0 -> 4.8"));

    std::string rows =
        "Dee Roy,total,extend 3 days,ill\nEve Kos,total,excused,in hospital\nHal Ito,total,subtract 1,no comments\n"
        "Ida Fox,total,scale 50%,worked in a pair\nKim Sun,total,add 2,only the sign is wrong\n";
    for (const Classmate& student : kClass) {
      if (student.work != Work::none) rows += fmt::format("{} {},total/report,4,\n", student.first, student.last);
    }
    append_to(out / "overrides.csv", rows + "Gus Paz,total/report,4,a clear figure\n");
    Finished last = batch();
    CHECK_MESSAGE(mentions(last.err, "0 submissions to grade"), last.err);
    return last;
  }

  /// Unpacks an archive of the batch, and gives the folder.
  fs::path opened(const std::string& archive) const {
    const fs::path into = scratch.path() / "opened";
    fs::create_directories(into);
    REQUIRE(run_command({"cmake", "-E", "tar", "xf", out / archive}, {.folder = into}).status == 0);
    return into;
  }

  /// What the class page lists between this heading and the next.
  std::string section(const std::string& heading) const {
    const std::string page = read_file(out / "index.html");
    const std::size_t start = page.find("<h2>" + heading);
    REQUIRE(start != std::string::npos);
    return page.substr(start, page.find("<h2>", start + 1) - start);
  }
};

TEST_CASE_FIXTURE(Term, "a term through Canvas") {
  std::string gradebook = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (77)\n    Points Possible,,,,,20.00\n";
  for (std::size_t i = 0; i < kClass.size(); ++i) {
    const Classmate& student = kClass[i];
    gradebook += fmt::format("\"{}, {}\",{},,,A,\n", student.last, student.first, 40 + i);
    if (student.work == Work::none) continue;
    hand_in(fmt::format("{}{}_{}_{}_total.cu", lower_case(std::string(student.last) + student.first),
                        student.work == Work::late ? "_LATE" : "", 40 + i, 9000 + i),
            answer_of(student));
  }
  zip_the_download();
  write_file(roster, replaced(gradebook, "    Points Possible", ""));
  CHECK(mentions(batch({"--roster", roster, "--assignment", "Lab 1"}).err, "has no row `Points Possible`"));
  write_file(roster, gradebook);

  const Finished last = run_term({"--roster", roster, "--assignment", "Lab 1"});
  CHECK_MESSAGE(mentions(last.out, "0 for a person to look at"), last.out);
  CHECK(read_file(out / "canvas.csv").starts_with("Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (77)\r\n"));
  CHECK(rows_of("canvas.csv") == R"(Points Possible,,,,,20
"Paz, Gus",46,,,A,16
"Bak, Jon",49,,,A,20
"Dam, Fay",45,,,A,0
"Fox, Ida",48,,,A,14
"Ito, Hal",47,,,A,18
"Kos, Eve",44,,,A,EX
"Li, Ana",40,,,A,20
"Nur, Zoë",51,,,A,20
"Ode, Ben",41,,,A,8
"Roy, Dee",43,,,A,20
"Sun, Kim",50,,,A,12
"Wu, Cai",42,,,A,18
)");
  const fs::path feedback = opened("canvas-feedback.zip");
  CHECK(std::distance(fs::directory_iterator(feedback), {}) == 9);
  CHECK(mentions(read_file(feedback / "wucai_42_9002_feedback.txt"), "late with no time, which counts as one day"));
  CHECK(mentions(read_file(feedback / "itohal_47_9007_feedback.txt"), "Their reason: no comments"));
  CHECK(mentions(section("Identical submissions"), R"(odeben</a>, <a href="feedback/sunkim/index.html">sunkim</a>)"));
  CHECK(mentions(section("Identical submissions"), ">Gus Paz<"));

  fs::remove_all(emailed);
  CHECK(mentions(batch().err, "was part of this batch, but it is gone"));
  CHECK(mentions(batch({"--forget", emailed}).out, "pazgus, total: 4.8 -> 0"));

  folder = scratch.path() / "another class";
  hand_in("otherone_90_9090_total.cu", right);
  CHECK(mentions(batch().err, "holds the results of another class"));
}

TEST_CASE_FIXTURE(Term, "a term through Moodle") {
  std::string worksheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n";
  for (std::size_t i = 0; i < kClass.size(); ++i) {
    const Classmate& student = kClass[i];
    const std::string name = fmt::format("{} {}", student.first, student.last);
    std::string status = "Submitted for grading", time = "Monday, 12 October 2026, 11:59 PM";
    if (student.work == Work::draft) status = "Draft (not submitted)";
    if (student.work == Work::late) status += " - 2 days 3 hours late", time = "Thursday, 15 October 2026, 2:59 AM";
    if (student.work == Work::none) status = "No submission", time = "-";
    worksheet += fmt::format("Participant {},{},{},,100.00,\"{}\"\n", 10 + i, name, status, time);
    if (student.work != Work::none)
      hand_in(fmt::format("{}_{}_assignsubmission_file/total.cu", name, 10 + i), answer_of(student));
  }
  write_file(roster, worksheet);
  zip_the_download();

  const Finished last = run_term({"--worksheet", roster, "--roster", roster});
  CHECK(mentions(last.out, "needs a person: Jon Bak, total: draft"));
  CHECK(mentions(last.out, "(Eve Kos) is excused"));
  CHECK(rows_of("grades.csv") ==
        "Ana Li,6,4,10\nBen Ode,0,4,4\nCai Wu,4.2,2.8,7\nDee Roy,6,4,10\nEve Kos,excused,excused,excused\n"
        "Fay Dam,0,0,0\nGus Paz,4.8,3.2,8\nHal Ito,5,4,9\nIda Fox,3,4,7\nJon Bak,,4,\nKim Sun,2,4,6\nZoë Nur,6,4,10\n");
  for (const char* row :
       {"Cai Wu,Submitted for grading - 2 days 3 hours late,70.00,", "Eve Kos,No submission,,",
        "Fay Dam,No submission,0.00,", "Gus Paz,No submission,80.00,", "Jon Bak,Draft (not submitted),,"}) {
    CHECK_MESSAGE(mentions(rows_of("moodle.csv"), row), std::string(row));
  }
  CHECK(mentions(section("Late work"),
                 "3 days late: it was due at 2026-10-12 23:59, and was handed in at 2026-10-15 02:59"));
  const fs::path feedback = opened("moodle-feedback.zip");
  CHECK(mentions(read_file(feedback / "guspaz_16_assignsubmission_file_feedback.html"), "a clear figure"));
  CHECK(mentions(read_file(feedback / "caiwu_12_assignsubmission_file_total.html"), "This costs 30%"));
  CHECK(!fs::exists(feedback / "jonbak_19_assignsubmission_file_feedback.html"));
}

TEST_CASE_FIXTURE(SmallCourse, "nobody gets a zero while some work has no owner on the roster") {
  const fs::path roster = scratch.path() / "roster.csv";
  write_file(roster, "name,login\nAna Li,ali\nBen Ode,bode\n");
  hand_in("anna/total.cu", right);
  CHECK(mentions(batch({"--roster", roster, "--out-of", "3"}).out, "anna is not on the roster"));
  CHECK(rows_of("grades.csv") == "Ana Li,,\nBen Ode,,\nanna,6,6\n");
  write_file(roster, "name,login\nAna Li,anna\nBen Ode,bode\n");
  batch();
  CHECK(rows_of("roster-grades.csv") == "Ben Ode,,bode,,0\nAna Li,,anna,,3\n");
}

TEST_CASE_FIXTURE(SmallCourse, "course.yaml holds back Gradescope's results, and another CUDA version is reported") {
  write_file(course / "course.yaml", "cuda: '11.8'\ngradescope: {results: after_due_date}\n");
  hand_in("ana/total.cu", wrong);
  const fs::path file = scratch.path() / "results.json";
  const Finished graded =
      run_cudalab({"grade", "--submission", folder, "--backend", "emulator", "--gradescope", file}, {.folder = course});
  CHECK(graded.status == 1);
  CHECK(mentions(graded.err, "this course uses CUDA 11.8"));
  const auto results = nlohmann::json::parse(read_file(file));
  std::string shown = results.at("output");
  for (const nlohmann::json& test : results.at("tests")) {
    if (test.at("visibility") != "after_due_date") shown += " " + test.at("output").get<std::string>();
  }
  CHECK(shown == "You will see your results after the due date. Your work has arrived, and it compiles.");
  CHECK(mentions(batch().out, "needs a person: this course uses CUDA 11.8"));

  append_to(course / "course.yaml", "due: {totl: 2026-10-12}\n");
  CHECK(mentions(batch().err, "course.yaml:3: there is no lab `totl`; did you mean `total`?"));
}

TEST_CASE_FIXTURE(SmallCourse, "a corrected stub reaches students who use git, with no merge conflict") {
  const auto git = [](const fs::path& where, std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "-c", "user.name=a", "-c", "user.email=a@example.org"});
    const Finished done = run_command(words, {.folder = where});
    REQUIRE_MESSAGE(done.status == 0, done.out, done.err);
  };
  const auto publish = [&](const std::string& stub) {
    write_file(lab / "total.cu", stub);
    REQUIRE(run_cudalab({"export", "student", out}, {.folder = course}).status == 0);
    git(out, {"init", "-q"});
    git(out, {"add", "labs", "course.yaml"});
    git(out, {"commit", "-qm", "labs"});
  };
  const auto clone_and_edit = [&](const std::string& name, const std::string& work) {
    fs::path clone = scratch.path() / name;
    git(scratch.path(), {"clone", "-q", out, clone});
    write_file(clone / "labs/total/total.cu", work);
    git(clone, {"commit", "-qam", "my work"});
    return clone;
  };
  const std::string stub = "// Add 3 numbers.\n\n\n\nvoid solve(const int*, int*, int) {}\n";
  const std::string work = replaced(stub, "{}", "{ /* mine */ }"), same_line = replaced(work, "Add", "I add");
  write_file(course / "course.yaml", "due: {total: 2026-10-12}\n");
  publish(stub);
  const fs::path ana = clone_and_edit("ana", replaced(work, "\n", "\r\n")), ben = clone_and_edit("ben", same_line);
  publish(replaced(stub, "3", "n"));
  for (const fs::path& clone : {ana, ben}) git(clone, {"pull", "-q", "--no-rebase", "--no-edit"});

  const Finished listed = run_cudalab({"list"}, {.folder = ana});
  CHECK(mentions(listed.out, "(due 2026-10-12 23:59)"));
  CHECK(mentions(listed.err, "Run `cudalab update`"));
  CHECK(run_cudalab({"update"}, {.folder = ana}).status == 0);
  CHECK(read_file(ana / "labs/total/total.cu") == replaced(replaced(work, "3", "n"), "\n", "\r\n"));
  CHECK(mentions(read_file(ana / "labs/total/total.mine-1.cu"), "Add 3"));
  CHECK(!mentions(run_cudalab({"list"}, {.folder = ana}).err, "update"));

  const Finished overlapping = run_cudalab({"update"}, {.folder = ben});
  CHECK(overlapping.status == 1);
  CHECK(mentions(overlapping.out, "-// Add 3 numbers.\n+// Add n numbers.\n"));
  CHECK(read_file(ben / "labs/total/total.cu") == same_line);
}

TEST_CASE_FIXTURE(SmallCourse, "both Slurm jobs ask for memory, and for a GPU unless the merge has its own options") {
  const fs::path sbatch = scratch.path() / "bin/sbatch", log = scratch.path() / "bin/sbatch.log";
  write_file(sbatch, "#!/bin/sh\necho \"$@\" >>\"$0.log\"\necho 7\n");
  fs::permissions(sbatch, fs::perms::owner_exec, fs::perm_options::add);
  hand_in("ana/total.cu", right);
  const auto resources = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"batch", folder, "--out", out, "--slurm", "--no-wait", "--backend", "gpu"});
    fs::remove(log);
    run_cudalab(words, {.folder = course,
                        .environment = {"PATH=" + sbatch.parent_path().string() + ":" + std::getenv("PATH")}});
    const std::string calls = read_file(log);
    std::string seen;
    for (const std::string_view call : lines_of(calls)) {
      for (const char* option : {"--gres=gpu:1", "--mem=4G", "--partition=cpu"})
        seen += mentions(std::string(call), option) ? option : "";
      seen += call.empty() ? "" : " ";
    }
    return seen;
  };
  CHECK(resources({}) == "--gres=gpu:1--mem=4G --gres=gpu:1--mem=4G ");
  CHECK(resources({"--sbatch=--mem-per-cpu=2G", "--merge-sbatch=--partition=cpu"}) == "--gres=gpu:1 --partition=cpu ");
}

}  // namespace
}  // namespace cudalab::test
