#pragma once

#include <cudalab/hooks.hpp>

#include "grader/lab/lab.hpp"

namespace cudalab::lab {

/// A separate random sequence for each seed and list of names, so that adding a case changes no other case.
hooks::Random random_for(std::uint64_t seed, const std::vector<std::string>& names);

/// A variable's value. A random value is a whole number unless `type` is floating point.
double generate_value(const Generator& generator, ElementType type, const expression::Variables& variables,
                      hooks::Random random);

/// An array's elements with no padding, from a generator that does not decide their number.
Bytes generate_elements(const Generator& generator, ElementType type, std::size_t rows, std::size_t columns,
                        const expression::Variables& variables, hooks::Random random);

/// The elements of a list or a file.
Bytes listed_elements(const Generator& generator, ElementType type);

}  // namespace cudalab::lab
