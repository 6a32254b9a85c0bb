#include "framework/protocol/session.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace cudalab::protocol {

template <class Archive>
void serialize(Archive& archive, OwnFile& file) {
  archive(file.compiled_as, file.shown_as, file.line_offset);
}

namespace {

template <class Archive, class SetupType>
void transfer_setup(Archive archive, SetupType& setup) {
  archive(setup.plugin, setup.ptx, setup.own_files, setup.own_texts, setup.profile,
          cereal::binary_data(&setup.limits, sizeof setup.limits), setup.lab, setup.resources, setup.graded_bytes,
          setup.spoiling, setup.drop_kernel_printf);
}

}  // namespace

std::string encode(const Setup& setup) {
  std::ostringstream out;
  transfer_setup(cereal::BinaryOutputArchive(out), setup);
  return std::move(out).str();
}

Setup decode_setup(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  Setup setup;
  transfer_setup(cereal::BinaryInputArchive(in), setup);
  return setup;
}

// The trace comes last, outside the archive, so that it is not copied to be decoded.
std::string encode(const Report& report) {
  std::ostringstream out;
  cereal::BinaryOutputArchive{out}(report.returned, report.stopped, report.exit_code);
  return cudalab::encode(report.trace).insert(0, out.view());
}

Report decode_report(std::string_view bytes) {
  constexpr std::size_t kLongestEnding = 16;
  std::istringstream in{std::string(bytes.substr(0, kLongestEnding))};
  Report report;
  cereal::BinaryInputArchive{in}(report.returned, report.stopped, report.exit_code);
  report.trace = decode_trace(bytes.substr(in.tellg()));
  return report;
}

}  // namespace cudalab::protocol
