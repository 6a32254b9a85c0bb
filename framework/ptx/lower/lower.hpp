#pragma once

#include "framework/ptx/lower/program.hpp"
#include "framework/ptx/lower/symbols.hpp"

namespace cudalab::ptx {

/// Turns a kernel, and every function that it can call, into a Program. Each statement is emitted as instructions over
/// virtual registers (emitter.hpp), and then the passes in passes.hpp run on each function.
///
/// A statement that is unsupported, or that passes a limit, becomes an instruction that fails when a thread reaches it.
Program lower_kernel(const Symbols& symbols, const syntax::Function& kernel);

}  // namespace cudalab::ptx
