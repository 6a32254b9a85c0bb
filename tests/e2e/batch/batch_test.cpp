#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "tests/support/small_class.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(SmallClass, "a class is graded, and then only what changes") {
  const Finished first = batch();
  INFO(first.out, first.err);
  CHECK(first.status == 1);
  CHECK(rows_of("grades.csv") == kGrades);
  CHECK(mentions(first.out, "needs a person: cai, total: ambiguous"));
  const std::string page = read_file(out / "index.html");
  CHECK(mentions(page, "solutions/total/total.cu"));
  CHECK(mentions(page, "<td>out-of-bounds<td>1"));
  CHECK(mentions(read_file(out / "feedback/zoë/index.html"), "error[out-of-bounds]"));

  const auto record = nlohmann::json::parse(read_file(out / "results/=ana $(id)/total.json"));
  const std::string seed = record.at("conditions").at("seed").dump(), replay = record.at("replay");
  CHECK(mentions(run_command({"sh", "-c", build_path("bin/").string() + replay}, {.folder = course}).out, "6/6"));
  CHECK(mentions(batch().err, "0 submissions to grade"));

  hand_in("ben/Total.CU", right);
  append_to(out / "overrides.csv", "cai,total,5,the second file counts\n");
  const Finished again = batch();
  CHECK(mentions(again.err, "1 submission to grade"));
  CHECK(mentions(again.out, "moved: ben, total: 0 -> 6\nmoved: cai, total: not graded -> 5\n"));
  CHECK(mentions(read_file(out / "results/ben/total.json"), seed));

  fs::remove_all(folder / "ben");
  fs::rename(folder / "zoë/total.cu", folder / "zoë/final.cu");
  hand_in("eve/total.cu", "%PDF-1.7");
  const Finished last = batch();
  CHECK(mentions(last.out, "moved: ben, total: 6 -> no longer among the submissions"));
  CHECK(mentions(last.out, "needs a person: eve, total: ambiguous: total.cu is a PDF"));
  CHECK(mentions(rows_of("grades.csv"), "cai,5,5"));
  for (const char* gone : {"feedback/ben", "sources/total/ben", "feedback/zoë/total.html", "kept"})
    CHECK_MESSAGE(!fs::exists(out / gone), gone);
}

TEST_CASE_FIXTURE(SmallClass, "only the owner can read the results, and feedback shows no path and no seed") {
  append_to(lab / "lab.yaml", "provided: [check.cuh]\n");
  write_file(lab / "check.cuh", "#warning careful\ninline const char* where() { return __FILE__; }\n");
  hand_in("eve/total.cu",
          "#include <cstdio>\n#include \"check.cuh\"\n" + replaced(wrong, "  add<<<", "  puts(where());\n  add<<<"));
  batch({"--seed", "987654321"});
  CHECK(mentions(read_file(out / "feedback/eve/index.html"), "labs/total/check.cuh"));
  CHECK(mentions(read_file(out / "feedback/zoë/index.html"), " total.cu:3"));
  const std::string secrets = "987654321|the.course/|the.marks|" + scratch.path().filename().string() + "|/tmp/";
  CHECK(run_command({"grep", "-rlE", secrets, out / "feedback"}).out.empty());
  CHECK(is_private(out));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(out))
    CHECK_MESSAGE((entry.is_directory() || is_private(entry)), entry.path());
}

TEST_CASE_FIXTURE(SmallClass, "a batch that is killed goes on where it stopped") {
  const std::string script = R"("$0" batch "$1" --backend emulator --jobs 1 --out "$2" &
    while kill -0 $! && ! [ -f "$2/results/ben/total.json" ]; do sleep 0.01; done; kill -9 $!; wait)";
  run_command({"sh", "-c", script, build_path("bin/cudalab"), folder, out}, {.folder = course});
  CHECK(!mentions(batch().err, "ben, total"));
  CHECK(rows_of("grades.csv") == kGrades);
  CHECK(!fs::exists(out / "kept"));
}

TEST_CASE_FIXTURE(SmallCourse, "an override belongs to one student and one submission") {
  hand_in("same_101_9001_total.cu", wrong);
  batch();
  append_to(out / "overrides.csv", "same,total,3,a private reason\n");
  hand_in("same_103_9003_total.cu", right);
  batch();
  CHECK(rows_of("grades.csv") == "same_101,3,3\nsame_103,6,6\n");
  CHECK(mentions(read_file(out / "feedback/same_101/total.html"),
                 "gave you 3/6 points for this lab. Their reason: a pri"));

  SUBCASE("the student leaves, and the other takes over the name") {
    fs::remove(folder / "same_101_9001_total.cu");
    CHECK(mentions(batch().out, "the row in overrides.csv for same and total was not used"));
    CHECK(rows_of("grades.csv") == "same,6,6\n");
    CHECK(run_command({"grep", "-rl", "private", out / "feedback"}).out.empty());
  }
  SUBCASE("the student hands in again") {
    hand_in("same_101_9001_total.cu", right);
    CHECK(mentions(batch().out, "same_101, total: resubmitted"));
    CHECK(rows_of("grades.csv") == "same_101,,\nsame_103,6,6\n");
    write_file(out / "overrides.csv", "student,lab,points,reason\nsame,total,3,still late\n");
    batch();
    CHECK(rows_of("grades.csv") == "same_101,3,3\nsame_103,6,6\n");
  }
}

TEST_CASE_FIXTURE(SmallCourse, "a Moodle download is taken as it comes, and its worksheet follows the grades") {
  hand_in("Zoe\xcc\x88 Ünal_17_assignsubmission_file/total.cu", right);
  run_command({"tar", "czf", "../download.tgz", "."}, {.folder = folder});
  folder = scratch.path() / "download.tgz";
  const fs::path worksheet = scratch.path() / "w.csv";
  write_file(worksheet, "Identifier,Grade,Maximum Grade\nParticipant 17,,100.00\nParticipant 18,,100.00\n");
  CHECK(batch({"--worksheet", worksheet}).status == 0);
  CHECK(rows_of("moodle.csv") == "Participant 17,100.00,100.00\nParticipant 18,,100.00\n");

  append_to(out / "overrides.csv", "Zoë Ünal,total,3,late\n");
  write_file(out / "moodle.csv", replaced(read_file(out / "moodle.csv"), "18,,", "18,80,"));
  batch();
  CHECK(rows_of("moodle.csv") == "Participant 17,50.00,100.00\nParticipant 18,80,100.00\n");

  fs::copy(lab, course / "labs/second");
  fs::rename(course / "labs/second/total.cu", course / "labs/second/second.cu");
  batch();
  CHECK(rows_of("moodle.csv") == "Participant 17,25.00,100.00\nParticipant 18,80,100.00\n");
  batch({"--lab", "total", "--worksheet", worksheet});
  CHECK(rows_of("moodle.csv") == "Participant 17,50.00,100.00\nParticipant 18,80,100.00\n");
  CHECK(mentions(batch({"--lab", "second"}).out, "moodle.csv was not for these labs"));
  CHECK(!fs::exists(out / "moodle.csv"));
}

TEST_CASE_FIXTURE(SmallCourse, "a change to a shared header or to a student's own header regrades") {
  write_file(course / "labs/common/offset.h", "#define OFFSET 0\n");
  write_file(lab / "reference.cpp", "#include \"../common/offset.h\"\n" +
                                        replaced(read_file(lab / "reference.cpp"), "in[n]", "in[n] + OFFSET"));
  hand_in("ana_101_9001_total.cu", "#include \"util/mine.h\"\n" + replaced(right, "in[i]", "in[i] + MINE"));
  hand_in("ana_101_9002_mine-1.h", "#define MINE 0\n");
  batch();
  CHECK(rows_of("grades.csv") == "ana,6,6\n");
  write_file(course / "labs/common/offset.h", "#define OFFSET 1\n");
  batch();
  CHECK(rows_of("grades.csv") == "ana,0,0\n");
  hand_in("ana_101_9002_mine-1.h", "#define MINE 1\n");
  batch();
  CHECK(rows_of("grades.csv") == "ana,6,6\n");
}

TEST_CASE_FIXTURE(SmallCourse, "a mistake in the course gives an empty cell, and is not shown to students") {
  hand_in("ana/total.cu", right);
  append_to(lab / "reference.cpp", "secret_mistake\n");
  CHECK(mentions(batch().out, "secret_mistake"));
  CHECK(rows_of("grades.csv") == "ana,,\n");
  CHECK(run_command({"grep", "-rl", "secret_mistake", out / "feedback"}).out.empty());
}

TEST_CASE_FIXTURE(SmallCourse, "with no way to contain submissions, a batch needs --no-sandbox") {
  hand_in("ana/total.cu", right);
  const Finished refused = batch({}, {"CUDALAB_SANDBOX=none"});
  CHECK(refused.status == 2);
  CHECK(mentions(refused.err, "--no-sandbox"));
  CHECK(batch({"--no-sandbox"}, {"CUDALAB_SANDBOX=none"}).status == 0);
}

}  // namespace
}  // namespace cudalab::test
