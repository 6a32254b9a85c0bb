#pragma once

namespace cudalab::host {

/// State that outlives the program's own destructors, which may still call CUDA. There is one object of each type.
template <class State>
State& never_destroyed() {
  static auto* const state = new State();
  return *state;
}

}  // namespace cudalab::host
