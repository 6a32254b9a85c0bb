#include "grader/course/batch/intake/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>

#include "framework/support/error.hpp"
#include "framework/support/files.hpp"
#include "framework/support/text.hpp"
#include "grader/course/batch/intake/names.hpp"
#include "grader/course/folders.hpp"

namespace cudalab::course {
namespace {

namespace fs = std::filesystem;

/// libarchive converts names to the encoding of the thread's locale, so this sets a UTF-8 locale while it lives.
class Utf8Locale {
 public:
  Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(before_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_, before_;
};

class Unpacker {
 public:
  Unpacker(const fs::path& file, UnpackBudget& budget, const std::string& name_encoding)
      : name_(file.filename()), budget_(budget) {
    for (const auto support :
         {archive_read_support_format_zip, archive_read_support_format_tar, archive_read_support_format_7zip,
          archive_read_support_format_rar, archive_read_support_format_rar5, archive_read_support_filter_gzip,
          archive_read_support_filter_bzip2, archive_read_support_filter_xz}) {
      support(reader_.get());
    }
    // libarchive can do this too, but conda-forge's is built without iconv.
    if (!name_encoding.empty()) {
      auto* const converter = iconv_open("UTF-8", name_encoding.c_str());
      if (reinterpret_cast<std::intptr_t>(converter) == -1)
        fail(fmt::format("`{}` is not a known encoding. `iconv --list` shows the known ones", name_encoding));
      to_utf8_.reset(converter);
    }
    checked(archive_read_open_filename(reader_.get(), file.c_str(), 1 << 16));
  }

  void into(const fs::path& folder) {
    std::error_code ignored;  // Writing a file reports what is wrong.
    std::map<fs::path, fs::path> links;
    archive_entry* entry = nullptr;
    while (checked(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF) {
      if (budget_.entries-- == 0) fail("it holds more files than the limit allows");
      if (archive_entry_is_encrypted(entry) != 0) fail("it needs a password");
      const fs::path inside = path_inside(archive_entry_pathname(entry));
      if (inside == "." || std::any_of(inside.begin(), inside.end(), is_system_name)) continue;

      const fs::path target = folder / inside;
      fs::create_directories(archive_entry_filetype(entry) == AE_IFDIR ? target : target.parent_path(), ignored);
      if (const char* original = archive_entry_hardlink(entry)) {
        links[target] = fs::absolute(folder / path_inside(original));
      } else if (const char* destination = archive_entry_symlink(entry)) {
        links[target] = destination;
      } else if (archive_entry_filetype(entry) == AE_IFREG) {
        if (fs::exists(target, ignored)) fail(fmt::format("it holds {} twice", inside.string()));
        write_entry(target);
      }
    }
    // Links are made last, when all folders exist, so that nothing is ever written through one.
    for (const auto& [link, destination] : links) {
      if (fs::is_directory(fs::symlink_status(link.parent_path(), ignored)) && lies_in(link.parent_path(), folder))
        fs::create_symlink(destination, link, ignored);
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(fmt::format("cannot unpack {}: {}", name_, cause));
  }

  std::string in_utf8(std::string name) const {
    if (!to_utf8_ || is_utf8(name)) return name;
    std::string converted(4 * name.size(), '\0');
    char *from = name.data(), *to = converted.data();
    std::size_t unread = name.size(), room = converted.size();
    iconv(to_utf8_.get(), &from, &unread, &to, &room);
    if (unread != 0) fail("the name of a file in it cannot be read in this encoding");
    return converted.substr(0, converted.size() - room);
  }

  fs::path path_inside(const char* name) const {
    if (name == nullptr) fail("the name of a file in it cannot be read");
    fs::path inside = fs::path(in_utf8(name)).lexically_normal().relative_path();
    if (std::find(inside.begin(), inside.end(), "..") != inside.end()) fail(fmt::format("{} lies outside it", name));
    return inside;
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
      if (static_cast<std::uint64_t>(count) > budget_.bytes)
        fail("its files are larger than the limit that --archive-bytes sets");
      budget_.bytes -= count;
      file.write(block.data(), count);
    }
    if (!file.flush()) fail(fmt::format("{} cannot be written: {}", target.filename().string(), std::strerror(errno)));
  }

  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  std::unique_ptr<void, int (*)(iconv_t)> to_utf8_{nullptr, iconv_close};
  std::string name_;
  UnpackBudget& budget_;
};

}  // namespace

bool is_archive(const fs::path& file) {
  constexpr std::array kEndings{".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar"};
  const std::string name = lower_case(file.filename().string());
  return std::any_of(kEndings.begin(), kEndings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

void unpack(const fs::path& archive, const fs::path& folder, UnpackBudget& budget, const std::string& name_encoding) {
  fs::create_directories(folder);
  Unpacker(archive, budget, name_encoding).into(folder);
}

}  // namespace cudalab::course
