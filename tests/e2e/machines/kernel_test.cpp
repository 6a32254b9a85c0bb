// Machines whose kernel or shell lacks something that the sandbox or the emulator uses.
#include <doctest/doctest.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "tests/e2e/machines/mocks.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

struct Machine : SmallCourse {
  Finished grade(const std::string& first = ":", const std::vector<std::string>& environment = {}) const {
    return run_command({"bash", "-ec", first + "; exec \"$0\" grade --submission solutions --backend emulator",
                        build_path("bin/cudalab")},
                       {.folder = course, .environment = environment});
  }
};

/// Calls `work` on a thread of its own. For that thread and its children, the filter changes what system calls answer.
void with_filter(const std::function<void(scmp_filter_ctx)>& add_rules, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
    add_rules(filter.get());
    REQUIRE(seccomp_load(filter.get()) == 0);
    work();
  }).get();
}

TEST_CASE_FIXTURE(Machine, "Landlock is not used where its rules match nothing") {
  constexpr int kAddRule = 445;
  with_filter([](scmp_filter_ctx filter) { seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(0), kAddRule, 0, nullptr); },
              [&] {
                write_file(course / "solutions/total/total.cu",
                           right + "// " + scratch.path().string());  // It is not in the cache.
                const Finished graded = grade();
                CHECK_MESSAGE(graded.status == 0, graded.out, graded.err);
                hand_in("ana/total.cu", right);
                CHECK(mentions(batch({}, {"CUDALAB_SANDBOX=landlock"}).err, "cannot be contained"));
              });
}

TEST_CASE_FIXTURE(Machine, "without seccomp, students can grade their own work, and a class is refused") {
  with_filter(
      [](scmp_filter_ctx filter) {
        const scmp_arg_cmp sets_filter{0, SCMP_CMP_EQ, PR_SET_SECCOMP, 0};
        seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1, &sets_filter);
        seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0, nullptr);
      },
      [&] {
        CHECK(grade().status == 0);
        hand_in("ana/total.cu", right);
        CHECK(mentions(batch().err, "it has no seccomp"));
      });
}

TEST_CASE_FIXTURE(Machine, "a soft limit on the size of files is lifted, and a hard one is named") {
  CHECK(grade("ulimit -S -f 100000").status == 0);
  const Finished limited = grade("ulimit -f 100000");
  CHECK(limited.status == 2);
  CHECK(mentions(limited.out + limited.err, "`ulimit -f`"));
}

TEST_CASE_FIXTURE(Machine, "a cache that the sandbox's user cannot reach is an error, and not a score of 0" *
                               doctest::skip(geteuid() != 0)) {
  fs::permissions(scratch.path(), fs::perms::owner_all);
  const Finished graded = grade(":", {"CUDALAB_SANDBOX=user", "CUDALAB_SANDBOX_USER=nobody", "CUDALAB_OPTIMISE_HOST=0",
                                      "CUDALAB_CACHE=" + (scratch.path() / "cache").string()});
  CHECK(graded.status == 2);
}

}  // namespace
}  // namespace cudalab::test
