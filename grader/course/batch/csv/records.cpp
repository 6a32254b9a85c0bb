#include "grader/course/batch/csv/records.hpp"

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <utility>

namespace cudalab::course {

ParsedCsv parse_csv(std::string_view text, char separator) {
  namespace x3 = boost::spirit::x3;
  std::vector<std::string> cells;
  const auto start_cell = [&](auto&) { cells.emplace_back(); };
  const auto append = [&](auto& context) { cells.back() += x3::_attr(context); };

  const auto spaces = *x3::lit(' ');
  const auto opening = spaces >> '"';
  const auto quoted = opening >> *(('"' >> x3::char_('"')[append]) | (~x3::char_('"'))[append]) >> '"' >> spaces;
  const auto unquoted = !opening >> *(x3::char_ - separator - '\n')[append];
  const auto cell = x3::eps[start_cell] >> (quoted | unquoted);
  const auto row = cell % separator >> ('\n' | x3::eoi);

  ParsedCsv parsed;
  int line = 1;
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* const start = next;
    if (!x3::parse(next, end, row)) {
      parsed.bad_line = line;
      break;
    }
    parsed.rows.push_back({line, std::exchange(cells, {})});
    line += static_cast<int>(std::count(start, next, '\n'));
  }
  return parsed;
}

}  // namespace cudalab::course
