#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "framework/support/error.hpp"
#include "grader/expression/expression.hpp"

/// Any text either gives a finite number or is refused with an Error.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const cudalab::expression::Expression expression({reinterpret_cast<const char*>(data), size},
                                                     {"n", "chunk", "zero"});
    if (!std::isfinite(expression.evaluate({{"n", 1000}, {"chunk", 64}, {"zero", 0}}))) std::abort();
  } catch (const cudalab::Error&) {
    return 0;
  }
  return 0;
}
