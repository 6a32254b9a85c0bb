#pragma once

#include <string>

namespace cudalab::protocol {

/// A file of the student's, under the name that debug information and PTX give it: a full path in normal form. A
/// relative name in debug information starts from its unit's folder. A file may be listed under several names.
struct OwnFile {
  std::string compiled_as;
  std::string shown_as;
};

}  // namespace cudalab::protocol
