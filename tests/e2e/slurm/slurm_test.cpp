#include <doctest/doctest.h>
#include <unistd.h>

#include "tests/support/small_class.hpp"

namespace cudalab::test {
namespace {

TEST_CASE_FIXTURE(SmallClass, "a job array gives the local grades, and a rerun picks up a lost task") {
  if (geteuid() != 0 || run_command({"sh", "-c", "command -v slurmctld && command -v munged"}).status != 0) {
    skip_all("it needs root, Slurm and munge");
  }
  // Of an array of two tasks, the first run lets only one exist.
  const std::string script = R"(run() { "$0" batch "$@" --slurm --array-size 2; }
    run "$1" --out "$2" --sbatch=--array=0; cp "$2/grades.csv" "$2/first.csv"; run "$1" --out "$2")";
  const Finished run = run_command({source_path("tests/e2e/slurm/with_slurm.sh"), scratch.path() / "cluster", "sh",
                                    "-c", script, build_path("bin/cudalab"), folder, out},
                                   {.folder = course});
  INFO(run.out, run.err);
  CHECK(run.status == 1);
  CHECK(mentions(read_file(out / "first.csv"), "ben,,\r\n"));
  CHECK(mentions(run.out, "ben, total: pending"));
  CHECK(mentions(run.err, "2 submissions to grade"));
  CHECK(rows_of("grades.csv") == kGrades);
}

}  // namespace
}  // namespace cudalab::test
