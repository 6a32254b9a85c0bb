#pragma once

#include <dlfcn.h>

#include <string>

#include "framework/support/error.hpp"

namespace cudalab::gpu {

/// A shared library, which stays loaded for the life of the process.
class Library {
 public:
  explicit Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw Error(dlerror());
  }

  /// Also looks in the libraries that this one needs.
  template <class Function>
  Function find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw Error(dlerror());
    return reinterpret_cast<Function>(function);
  }

 private:
  void* handle_;
};

}  // namespace cudalab::gpu

/// A function of `library`, with the type and the versioned name that its header gives it.
#define CUDALAB_FUNCTION(library, name) CUDALAB_EXPANDED_FUNCTION(library, name)
#define CUDALAB_EXPANDED_FUNCTION(library, name) (library).find<decltype(&(name))>(#name)
