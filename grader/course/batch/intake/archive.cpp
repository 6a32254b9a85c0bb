#include "grader/course/batch/intake/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstring>
#include <fstream>
#include <memory>

#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

/// libarchive gives names in the thread's locale.
class Utf8Names {
 public:
  Utf8Names() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    uselocale(before_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_, before_;
};

class Unpacker {
 public:
  Unpacker(const fs::path& file, Allowance& allowance) : name_(file.filename()), allowance_(allowance) {
    for (const auto support :
         {archive_read_support_format_zip, archive_read_support_format_tar, archive_read_support_format_7zip,
          archive_read_support_format_rar, archive_read_support_format_rar5, archive_read_support_filter_gzip,
          archive_read_support_filter_bzip2, archive_read_support_filter_xz}) {
      support(reader_.get());
    }
    checked(archive_read_open_filename(reader_.get(), file.c_str(), 1 << 16));
  }

  void into(const fs::path& folder) {
    archive_entry* entry = nullptr;
    while (checked(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF) {
      if (allowance_.entries-- == 0) fail("it has too many entries");
      if (archive_entry_is_encrypted(entry) != 0) fail("it needs a password");
      const char* name = archive_entry_pathname(entry);
      if (name == nullptr) fail("the name of an entry cannot be read");
      const fs::path inside = fs::path(name).lexically_normal().relative_path();
      if (std::find(inside.begin(), inside.end(), "..") != inside.end()) fail(fmt::format("{} lies outside it", name));
      if (std::any_of(inside.begin(), inside.end(), is_litter)) continue;

      std::error_code ignored;  // Writing the file reports what is wrong.
      if (archive_entry_filetype(entry) == AE_IFDIR) fs::create_directories(folder / inside, ignored);
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
      if (fs::exists(folder / inside, ignored)) fail(fmt::format("it holds {} twice", name));
      fs::create_directories((folder / inside).parent_path(), ignored);
      write_entry(folder / inside);
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(fmt::format("cannot unpack {}: {}", name_, cause));
  }

  la_ssize_t checked(la_ssize_t status) const {
    const char* cause = archive_error_string(reader_.get());
    if (status < ARCHIVE_WARN) fail(cause != nullptr ? cause : "it is damaged");
    return status;
  }

  void write_entry(const fs::path& target) {
    std::ofstream file(target, std::ios::binary);
    std::array<char, 1 << 16> block;
    while (const la_ssize_t count = checked(archive_read_data(reader_.get(), block.data(), block.size()))) {
      if (count < 0) fail(fmt::format("{} is damaged", target.filename().string()));
      if (static_cast<std::uint64_t>(count) > allowance_.bytes)
        fail("its contents are over the limit, --archive-bytes");
      allowance_.bytes -= count;
      file.write(block.data(), count);
    }
    if (!file.flush()) fail(fmt::format("{} cannot be written: {}", target.filename().string(), std::strerror(errno)));
  }

  Utf8Names locale_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  std::string name_;
  Allowance& allowance_;
};

}  // namespace

bool is_archive(const fs::path& file) {
  constexpr std::array kEndings{".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar"};
  const std::string name = lower_case(file.filename().string());
  return std::any_of(kEndings.begin(), kEndings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

bool is_litter(const fs::path& name) { return name == "__MACOSX" || name.string().starts_with('.'); }

void unpack(const fs::path& archive, const fs::path& folder, Allowance& allowance) {
  fs::create_directories(folder);
  Unpacker(archive, allowance).into(folder);
}

}  // namespace cudalab::course
