#include "grader/cli/terminal/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

namespace cudalab::cli {
namespace {

std::size_t terminal_columns(std::FILE* stream) {
  if (const char* given = std::getenv("COLUMNS")) return std::strtoul(given, nullptr, 10);
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace

std::string_view environment_setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment_setting("TERM") != "dumb"; }

report::TerminalStyle style_for(std::FILE* stream) {
  const bool terminal = is_terminal(stream);
  return {.colour = terminal && environment_setting("NO_COLOR").empty(),
          .columns = terminal ? terminal_columns(stream) : 0,
          .next_steps = true};
}

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void say(std::FILE* stream, std::string_view prose) {
  print(stream, report::Page(style_for(stream)).paragraph(prose, 0).text());
}

}  // namespace cudalab::cli
