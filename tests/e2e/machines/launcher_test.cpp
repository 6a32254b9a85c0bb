// The launcher in a student's course, on machines that are made of mocks. No test reaches the network or builds
// cudalab.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "framework/support/installation.hpp"
#include "tests/e2e/machines/mocks.hpp"

namespace cudalab::test {
namespace {

namespace fs = std::filesystem;

std::string tarball_name() {
  utsname machine{};
  uname(&machine);
  return fmt::format("cudalab-{}-linux-{}.tar.gz", version(), machine.machine);
}

/// The course bundles a tarball, whose program starts the cudalab that is being tested.
struct PrebuiltCourse : SmallCourse {
  fs::path mocks = scratch.path() / "mocks", toolkit = compile::toolkit().root;
  std::vector<std::string> settings;

  PrebuiltCourse() {
    write_script(scratch.path() / "package/bin/cudalab", "exec '" + build_path("bin/cudalab").string() + "' \"$@\"");
    run_command({"tar", "czf", course / tarball_name(), "package"}, {.folder = scratch.path()});
    write_file(course / "course.yaml", "prebuilt: " + tarball_name() + "\n");
    write_script(mocks / "apt-get", "exit 1");
    write_script(mocks / "ninja", "exit 1");
  }

  void export_as(const std::string& kind) const {
    const Finished exported = run_cudalab({"export", kind, out}, {.folder = course});
    REQUIRE_MESSAGE(exported.status == 0, exported.err);
  }

  /// Runs a shell command on the mock machine, which has no conda.
  Finished shell(const std::string& command) const {
    std::vector<std::string> environment = {
        fmt::format("PATH={}:{}", mocks.string(), compile::search_path_for(compile::toolkit().host_compiler)),
        "CUDA_HOME=" + toolkit.string(),
        "CUDALAB_FETCH_MICROMAMBA=", "XDG_DATA_HOME=" + (scratch.path() / "data").string()};
    environment.insert(environment.end(), settings.begin(), settings.end());
    return run_command({"/bin/bash", "-ec", command}, {.folder = out, .environment = environment});
  }

  void commit() const {
    REQUIRE(shell("git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a").status == 0);
  }
};

TEST_CASE_FIXTURE(PrebuiltCourse, "a clone from Windows starts the bundled cudalab, and its CI grades what changed") {
  run_cudalab({"new", "second"}, {.folder = course});
  export_as("student");
  commit();
  REQUIRE(shell("git -c core.autocrlf=true clone -q . ../clone; find ../clone -type f -exec chmod -x {} +").status ==
          0);
  out = scratch.path() / "clone";
  settings = {"GITHUB_OUTPUT=" + (scratch.path() / "outputs").string(),
              "GITHUB_STEP_SUMMARY=", "FLAGS=--json .git/r.json"};
  const auto push = [&](const std::string& base) {
    const Finished ran =
        shell("for step in describe install check; do BASE=" + base + " bash scripts/github-action $step; done");
    std::string summary = std::to_string(ran.status);
    INFO(ran.out, ran.err);
    REQUIRE(ran.status != 2);
    const auto report = nlohmann::json::parse(read_file(out / ".git/r.json"));
    for (const nlohmann::json& graded : report.at("labs")) summary += " " + graded.at("id").get<std::string>();
    return summary;
  };
  CHECK(push(std::string(40, '0')) == "0");
  CHECK(!fs::exists(out / "build/release"));
  CHECK(mentions(read_file(scratch.path() / "outputs"), "key=cudalab-"));

  write_file(out / "labs/total/total.cu", wrong);
  append_to(out / "labs/second/second.cu", "// I will do this tomorrow\n");
  commit();
  CHECK(push("HEAD~") == "1 total");
  fs::copy(course / "solutions/second/second.cu", out / "labs/second", fs::copy_options::overwrite_existing);
  commit();
  CHECK(push("HEAD~") == "0 second");
  CHECK(push(std::string(40, '0')).size() == std::string("1 total second").size());
  write_file(out / "labs/common/mine.h", "");
  CHECK(push("HEAD").starts_with("1 "));

  write_file(out / "app.cu",
             "__global__ void k(int* p) { p[4] = 1; }\nint main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); "
             "cudaFree(p); }");
  const Finished project = shell("EXEC='nvcc app.cu -o app && ./app' bash scripts/github-action check");
  CHECK(project.status == 1);
  CHECK(mentions(project.err, "out-of-bounds"));
}

TEST_CASE("the launcher builds again after a change to the presets") {
  const ScratchFolder folder;
  const fs::path root = fs::canonical(folder.path()), stamp = root / "build/release/built";
  fs::copy(source_path("cudalab"), root);
  write_script(root / "scripts/build", "echo building");
  write_script(root / "build/release/bin/cudalab", "true");
  write_file(root / "CMakePresets.json", "{}");
  write_file(stamp, root.string());
  const auto launch = [&] { return run_command({"bash", root / "cudalab"}, {.environment = {"CUDALAB_CUDA="}}); };
  CHECK(!says(launch(), "building"));
  fs::last_write_time(root / "CMakePresets.json", fs::last_write_time(stamp) + std::chrono::seconds(2));
  CHECK(says(launch(), "building"));
}

TEST_CASE_FIXTURE(PrebuiltCourse, "a tarball that is damaged or of another version is refused") {
  const std::string whole = read_file(course / tarball_name());
  export_as("student");
  write_file(out / "prebuilt" / tarball_name(), whole + "x");
  CHECK(mentions(shell("./cudalab list").err, "is missing or damaged"));

  write_file(course / tarball_name(), whole.substr(0, whole.size() / 2));
  CHECK(mentions(run_cudalab({"export", "student", out}, {.folder = course}).err, "is damaged"));
  write_file(course / "course.yaml", "prebuilt: cudalab-0.0.1-linux-x86_64.tar.gz\n");
  CHECK(mentions(run_cudalab({"export", "student", out}, {.folder = course}).err, "names a prebuilt cudalab 0.0.1"));
}

TEST_CASE_FIXTURE(PrebuiltCourse, "a tarball that the course names is downloaded once, if its checksum is right") {
  const std::string sha256 = run_command({"sha256sum", tarball_name()}, {.folder = course}).out.substr(0, 64);
  write_file(course / "course.yaml",
             fmt::format("prebuilt: {{url: 'https://example.org/{}', sha256: {}}}\n", tarball_name(), sha256));
  export_as("student");
  write_script(mocks / "curl", "echo other >\"$6\"");
  const Finished refused = shell("./cudalab list");
  CHECK(refused.status == 2);
  CHECK(mentions(refused.err, "wrong checksum"));
  write_script(mocks / "curl", fmt::format("cp '{}' \"$6\"", (course / tarball_name()).string()));
  CHECK(mentions(shell("./cudalab list").out, "total"));
  CHECK(shell("./cudalab list").err.empty());
}

TEST_CASE_FIXTURE(PrebuiltCourse, "a toolkit that cannot be used is named, and conda's takes its place") {
  std::string reason, version = "12.6";
  toolkit = scratch.path() / "cuda";
  SUBCASE("too old") {
    write_nvcc(toolkit / "bin/nvcc", "12.0", "");
    reason = "belongs to CUDA 12.0";
  }
  SUBCASE("it does not go with the C library") {
    write_nvcc(toolkit / "bin/nvcc", "12.6", "echo 'mathcalls.h(79): error: cospi is declared twice'; exit 1");
    append_to(course / "course.yaml", "cuda: \"12.8\"\r\n");
    reason = "error: cospi";
    version = "12.8";
  }
  export_as("student");
  const Finished alone = shell("./cudalab list");
  CHECK(alone.status == 2);
  CHECK_MESSAGE(mentions(alone.err, reason), alone.err);
  CHECK(mentions(alone.err, "CUDALAB_FETCH_MICROMAMBA=1"));

  write_script(mocks / "curl", "echo other >\"$6\"");
  CHECK(mentions(shell("CUDALAB_FETCH_MICROMAMBA=1 ./cudalab list").err, "wrong checksum"));
  CHECK(!fs::exists(out / "build/bin/micromamba"));

  write_nvcc(scratch.path() / "new-nvcc", version, "");
  write_script(mocks / "micromamba", R"(echo "$*" >>../asked; mkdir -p "$4/bin"; ln -sf /bin/true "$4/bin/gcc"
    printf '#!/bin/sh\necho 13\n' >"$4/bin/g++"; chmod +x "$4/bin/g++"
    case $* in *cuda-nvcc*) cp ../new-nvcc "$4/bin/nvcc";; esac)");
  const Finished installed = shell("./cudalab list");
  CHECK_MESSAGE(installed.status == 0, installed.err);
  const std::string asked = read_file(scratch.path() / "asked");
  CHECK(mentions(asked, "cuda-version=" + version + " cuda-nvcc"));
  CHECK(!mentions(asked, "cmake"));
  CHECK(!mentions(asked, "the marks"));  // nvcc would not work in a folder with a space in its name.
}

TEST_CASE_FIXTURE(PrebuiltCourse, "Gradescope's image gets the bundled cudalab, and grades a file with another name") {
  export_as("gradescope");
  const fs::path root = scratch.path() / "autograder";
  fs::create_directories(root / "source");
  run_command({"cmake", "-E", "tar", "xf", out / "autograder.zip"}, {.folder = root / "source"});
  out = root;
  settings = {"CUDALAB_INSTALL=" + (scratch.path() / "opt").string()};
  write_script(mocks / "curl", "exit 1");
  const Finished set_up = shell("bash source/setup.sh; cp source/run_autograder .");
  REQUIRE_MESSAGE(set_up.status == 0, set_up.out, set_up.err);
  const auto results_of = [&](const std::string& answer) {
    write_file(root / "submission/My Answer.CU", answer);
    const Finished ran = shell("./run_autograder");
    CHECK_MESSAGE(mentions(ran.out, "total: "), ran.err);
    return nlohmann::json::parse(read_file(root / "results/results.json"));
  };
  const nlohmann::json graded = results_of(right);
  CHECK_MESSAGE(graded.value("score", 0.0) == 6, graded.dump());
  const std::string unsupported = "extern \"C\" int cusparseCreate(void*);\nint made = cusparseCreate(nullptr);\n";
  CHECK(!results_of(right + unsupported).contains("score"));

  // It stops 45 s before the ten minutes are over.
  write_script(mocks / "timeout", "echo \"$2\" >seconds");
  shell("./run_autograder");
  CHECK(read_file(root / "source/course/seconds") == "555\n");
}

TEST_CASE_FIXTURE(PrebuiltCourse, "init writes the installed course, whose launcher then has nothing to build") {
  const fs::path prefix = scratch.path() / "installed", mine = scratch.path() / "my labs";
  REQUIRE(run_command({"cmake", "--install", build_path(), "--prefix", prefix, "--component", "programs"}).status == 0);
  const auto init = [&](const fs::path& where) { return run_command({prefix / "bin/cudalab", "init", where}); };
  CHECK(mentions(init(mine).err, "has no course"));
  export_as("student");
  fs::create_directories(prefix / "share/cudalab-course");
  fs::rename(out / "labs", prefix / "share/cudalab-course/labs");

  CHECK(mentions(init(course).err, "neither empty nor an earlier export"));
  REQUIRE(init(mine).status == 0);
  out = mine;
  write_file(mine / "labs/total/total.cu", right);
  CHECK(mentions(init(mine).out, "kept the work in labs/total/total.cu"));
  CHECK(shell("./cudalab grade total --backend emulator").status == 0);
  CHECK(!fs::exists(mine / "build"));
  CHECK(!fs::exists(mine / "solutions"));
}

}  // namespace
}  // namespace cudalab::test
