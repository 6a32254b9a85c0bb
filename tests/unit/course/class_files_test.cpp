#include <doctest/doctest.h>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/intake/intake.hpp"
#include "grader/course/batch/publishing/moodle.hpp"
#include "grader/course/batch/publishing/overrides.hpp"
#include "grader/course/batch/publishing/pages.hpp"
#include "grader/course/batch/publishing/resemblance.hpp"
#include "grader/course/batch/publishing/sheets.hpp"
#include "grader/course/export/bundle.hpp"
#include "tests/support/paths.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;
using State = lab::Submission::State;

struct Download {
  ScratchFolder scratch;
  lab::Course course{.labs = {{.id = "overlap", .files = {"overlap.cu"}},
                              {.id = "scan", .files = {"scan.cu"}, .checks = {{.points = 10}}}}};

  fs::path put(const fs::path& name, const std::string& bytes = "code") const {
    write_file(scratch.path() / name, bytes);
    return scratch.path() / name;
  }

  /// The first student's overlap: the text of its file, or else the problem.
  std::pair<State, std::string> overlap(Allowance allowance = {}) const {
    const Intake intake(course, read_roster(scratch.path(), false).entries.at(0).uploads, allowance);
    const lab::Submission found = intake.submission_for(course.labs[0]);
    return {found.state, found.files.empty() ? found.problem : read_file(found.files[0])};
  }
};

TEST_CASE_FIXTURE(Download, "Canvas names give the student, the id and the late mark") {
  for (const char* name :
       {"müllerjörg_LATE_41_9001_overlap-1.cu", "de_la_cruz_42_9002_lab_3_4_x.cu", "王伟_43_9003_Overlap.CU",
        "王伟_44_9004_overlap.cu", "poe_45_text.html", "LATE_anon_Ab3x_9005_overlap.cu", "notes.txt", "__MACOSX/x"}) {
    put(name);
  }
  const Roster roster = read_roster(scratch.path(), false);
  std::string seen;
  for (const Roster::Entry& entry : roster.entries) {
    seen += entry.student.key + "|" + entry.student.canvas_id + (entry.student.late ? "|late|" : "|") +
            entry.uploads[0].name + "\n";
  }
  CHECK(seen ==
        "anon_Ab3x||late|overlap.cu\nde_la_cruz|42|lab_3_4_x.cu\nmüllerjörg|41|late|overlap-1.cu\npoe|45|text.html\n"
        "王伟_43|43|Overlap.CU\n王伟_44|44|overlap.cu\n");
  CHECK(roster.strays == std::vector<std::string>{"notes.txt"});
}

TEST_CASE_FIXTURE(Download, "dated archives of two students stay apart") {
  put("ana_2024_10_05.zip"), put("ben_2024_10_06.zip");
  CHECK(read_roster(scratch.path(), false).entries.size() == 2);
}

TEST_CASE_FIXTURE(Download, "a numbered file belongs to the lab with the longest name, in grade as in batch") {
  course.labs.push_back({.id = "scan-2", .files = {"scan-2.cu"}});
  CHECK(lab::file_meant(course, "Scan-2-1 (3).cu") == "scan-2.cu");
  CHECK(lab::file_meant(course, "scan-1.cu") == "scan.cu");
  put("overlap (1).cu"), put("copy/overlap (1).cu"), put("scan-2.cu");
  CHECK(lab::find_submissions(course, {"overlap"}, scratch.path()).at(0).state == State::found);
  CHECK(lab::find_submissions(course, {"scan"}, scratch.path()).at(0).state == State::missing);
}

TEST_CASE_FIXTURE(Download, "Moodle's folder and flat downloads read alike") {
  SUBCASE("folders") { put("Zoë O'Neil_17_assignsubmission_file/overlap.cu"); }
  SUBCASE("older folders") { put("Zoë O'Neil_17_assignsubmission_file_/overlap.cu"); }
  SUBCASE("flat") { put("Zoë O'Neil_17_assignsubmission_file_overlap.cu"); }
  SUBCASE("inside one more folder") { put("CS1-Lab/Zoë O'Neil_17_assignsubmission_file/overlap.cu"); }
  const Student student = read_roster(scratch.path(), false).entries.at(0).student;
  CHECK(student.key == "Zoë O'Neil");
  CHECK(student.moodle_id == "17");
  CHECK(overlap() == std::pair(State::found, std::string("code")));
}

TEST_CASE_FIXTURE(Download, "a lab's file is found however it was handed in") {
  SUBCASE("renamed by the system") { put("ana/src/Overlap (2).CU"); }
  SUBCASE("twice, the same") { put("ana/overlap.cu"), put("ana/overlap-1.cu"); }
  SUBCASE("in a zip in a zip") {
    const std::string inner = zipped({{"w/overlap.cu", {"code"}}, {"__MACOSX/w/overlap.cu", {"fork"}}});
    put("ana.zip", zipped({{"inner.ZIP", {inner}}}));
  }
  CHECK(overlap() == std::pair(State::found, std::string("code")));
}

TEST_CASE_FIXTURE(Download, "doubt goes to a person, and only plain absence is missing") {
  const auto is_doubt = [&](const std::string& text) {
    return overlap({.bytes = 1000}) == std::pair(State::ambiguous, text);
  };
  SUBCASE("two versions") {
    put("ana/overlap.cu"), put("ana/overlap-1.cu", "newer");
    CHECK(is_doubt("overlap-1.cu and overlap.cu could each be overlap.cu, and they differ"));
  }
  SUBCASE("another name") {
    put("ana/final.cu");
    CHECK(is_doubt("there is no overlap.cu, but final.cu has no lab's name"));
  }
  SUBCASE("another ending, beside another lab") {
    put("ana/Overlap.cpp"), put("ana/scan.cu"), put("ana/notes.txt");
    CHECK(is_doubt("there is no overlap.cu, only Overlap.cpp"));
  }
  SUBCASE("an entry outside its archive") {
    put("ana/w.zip", zipped({{"../../overlap.cu", {"code"}}}));
    CHECK(is_doubt("there is no overlap.cu, but cannot unpack w.zip: ../../overlap.cu lies outside it"));
  }
  SUBCASE("an archive that swells") {
    put("ana/w.zip", zipped({{"overlap.cu", {std::string(100000, ' ')}}}));
    CHECK(
        is_doubt("there is no overlap.cu, but cannot unpack w.zip: its contents are over the limit, --archive-bytes"));
  }
  SUBCASE("a link to someone else's work") {
    put("ana/scan.cu");
    fs::create_symlink(put("ben/overlap.cu"), scratch.path() / "ana/overlap.cu");
    CHECK(overlap().first == State::missing);
  }
}

Gradebook small_gradebook() {
  return {.labs = {"overlap"},
          .max_total = 10,
          .rows = {{{"=ana()", "=ana()", "41", "17"}, {{"overlap", "fail", 7.5, 10}}},
                   {{"<b>ben", "<b>ben", "42", "18"}, {{"overlap", "unsupported", std::nullopt, 10, "<script>"}}}}};
}

TEST_CASE("what needs a person is never a zero, and names stay text") {
  CHECK(grades_csv(small_gradebook()) == "student,overlap,total\r\n'=ana(),7.5,7.5\r\n<b>ben,,\r\n");
  CHECK(canvas_csv(small_gradebook(), "Lab 3") ==
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 3\r\nPoints Possible,,,,,10\r\n'=ana(),41,,,,7.5\r\n");
  const std::string page = class_page(small_gradebook());
  CHECK(page.find("unsupported: &lt;script&gt;") != std::string::npos);
  CHECK(page.find("<b>") == std::string::npos);
}

TEST_CASE_FIXTURE(Download, "a worksheet gives the same result however a spreadsheet saved it") {
  std::string text =
      "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\nParticipant 17,\"Zoë\nA\",,100.00,-\n";
  SUBCASE("as it came") {}
  SUBCASE("with a byte-order mark and CRLF") { text = "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); }
  SUBCASE("with semicolons") { text = "sep=;\n" + replaced(text, ",", ";"); }
  SUBCASE("with tabs, a title and empty rows") { text = "Lab 3\n\n" + replaced(text, ",", "\t") + "\t\t\t\t\n\n"; }
  std::vector<std::string> loose_ends;
  CHECK(
      Worksheet(put("w.csv", text), "Grade").filled(small_gradebook(), loose_ends) ==
      "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\r\nParticipant 17,\"Zoë\nA\",75.00,100.00,-\r\n");
  CHECK(loose_ends == std::vector<std::string>{"the worksheet has 0 rows for <b>ben"});
}

TEST_CASE_FIXTURE(Download, "a worksheet in Excel's older encoding is refused, so that no name is garbled") {
  const std::string file = put("w.csv", "Identifier,Full name,Grade\r\nParticipant 17,Jos\xe9,\r\n");
  const std::string refusal = file + ": is not UTF-8 text; save it as \"CSV UTF-8\"";
  CHECK_THROWS_WITH(Worksheet(file, "Grade"), refusal.c_str());
}

TEST_CASE_FIXTURE(Download, "a worksheet in another language keeps its decimal comma") {
  const fs::path file = put("w.csv", "ID;Bewertung;Bestwertung\nTeilnehmer/in17;;20,00\n");
  std::vector<std::string> loose_ends;
  CHECK(Worksheet(file, "Bewertung").filled(small_gradebook(), loose_ends).ends_with("in17,\"15,00\",\"20,00\"\r\n"));
  CHECK_THROWS_AS(Worksheet(file, "Grade"), Error);
}

TEST_CASE_FIXTURE(Download, "a worksheet's comment is renewed when it is ours, and kept when it is a teacher's") {
  const auto filled = [&](const std::string& comment) {
    std::vector<std::string> loose_ends;
    return Worksheet(put("w.csv", "Identifier,Grade,Feedback comments\nParticipant 17,," + comment), "Grade")
        .filled(small_gradebook(), loose_ends);
  };
  CHECK(filled("scan: 0/10; old-lab: 2.5/5") == filled(""));
  CHECK(filled("scan: 0/10 at first").ends_with(",scan: 0/10 at first\r\n"));
}

TEST_CASE_FIXTURE(Download, "a mistake in the overrides is named at its line") {
  const auto outcome = [&](const std::string& row) -> std::string {
    try {
      const fs::path file = put("o.csv", "Student;Lab;Points;Reason\n\n" + row);
      return std::to_string(read_overrides(file, course, {.students = {{"marta"}}}).at({"marta", "scan"}).points);
    } catch (const Error& error) {
      return std::string(error.what()).substr(scratch.path().string().size() + 1);
    }
  };
  CHECK(outcome("Marta; scan;7,5;ill") == "7.500000");
  CHECK(outcome("marat;scan;7;ill") == "o.csv:3: there is no student `marat`; did you mean `marta`?");
  CHECK(outcome("marta;scan;seven;ill") == "o.csv:3: Points is `seven`, which is not a number");
  CHECK(outcome("marta;scan;80;ill") == "o.csv:3: scan is worth 10 points, not 80");
  CHECK(outcome("marta;scan;7;5;ill").starts_with("o.csv:3: there are more cells than headings"));
  CHECK(outcome("marta;scan;7;") == "o.csv:3: an override needs a reason");
}

TEST_CASE("a disguised copy of a solution is flagged, and other answers are not") {
  const auto flagged = [](const std::string& id, const std::string& source) {
    const lab::Lab lab{.id = id,
                       .folder = test::source_path("labs/" + id),
                       .solutions_folder = test::source_path("solutions/" + id),
                       .files = {id + ".cu"}};
    return solution_copied(lab, source);
  };
  const std::string model = read_file(test::source_path("solutions/overlap/overlap.cu"));
  CHECK(flagged("overlap", "// mine\n" + replaced(replaced(model, "streams", "q"), "lane", "k")) ==
        "solutions/overlap/overlap.cu");
  CHECK(flagged("overlap", read_file(test::source_path("tests/corpus/submissions/overlap/textbook.pass.cu"))).empty());
  const std::string mended =
      "// The stub's comment.\n" + read_file(test::source_path("solutions/timing-bugfix/timing-bugfix.cu"));
  CHECK(flagged("timing-bugfix", mended).empty());
}

}  // namespace
}  // namespace cudalab::course
