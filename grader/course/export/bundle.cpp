#include "grader/course/export/bundle.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <stdexcept>

#include "framework/support/files.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"
#include "grader/course/folders.hpp"

namespace cudalab::course {

namespace fs = std::filesystem;

void add_path(Bundle& bundle, const fs::path& from, const fs::path& to) {
  if (fs::is_directory(from)) {
    for (const fs::path& entry : fs::directory_iterator(from)) add_path(bundle, entry, to / entry.filename());
  } else {
    bundle[to] = {read_file(from), (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none};
  }
}

void add_template(Bundle& bundle, const fs::path& name, const fs::path& to,
                  const std::map<std::string, std::string>& values) {
  add_path(bundle, shared_file("export" / name), to);
  std::string& text = bundle[to].bytes;
  for (const auto& [key, value] : values) text = replaced(text, "@" + key + "@", value);
}

void add_cudalab(Bundle& bundle, const fs::path& to) {
  const std::string list = read_file(shared_file("export/source-files.txt"));
  for (const std::string_view path : lines_of(list)) {
    if (!path.empty() && !path.starts_with('#'))
      add_path(bundle, installation_prefix() / "share/cudalab-source" / path, to / path);
  }
}

void write_bundled(const fs::path& path, const BundledFile& file, Readers readers) {
  // An unchanged file keeps its time, so that exporting again does not make students rebuild.
  if (!fs::exists(path) || read_file(path) != file.bytes) write_file(path, file.bytes);
  if (file.executable)
    fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
  if (readers == Readers::owner_only) make_private(path);
}

std::string zipped(const Bundle& bundle) {
  std::string zip;
  const auto append = [](archive*, void* text, const void* bytes, std::size_t size) -> la_ssize_t {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
    return size;
  };
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open(writer.get(), &zip, nullptr, append, nullptr);
  for (const auto& [path, file] : bundle) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (file.executable ? 0700 : 0600));
    archive_entry_set_size(entry.get(), file.bytes.size());
    if (archive_write_header(writer.get(), entry.get()) < ARCHIVE_WARN ||
        archive_write_data(writer.get(), file.bytes.data(), file.bytes.size()) < 0) {
      throw std::runtime_error("libarchive could not add " + path.string() + " to a zip file");
    }
  }
  if (archive_write_close(writer.get()) != ARCHIVE_OK)
    throw std::runtime_error("libarchive could not write a zip file");
  return zip;
}

}  // namespace cudalab::course
