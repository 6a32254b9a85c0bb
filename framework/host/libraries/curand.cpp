// cuRAND's host API.
#include <array>
#include <memory>

#include "framework/host/libraries/library_api.hpp"
#include "framework/host/never_destroyed.hpp"
#include "framework/libraries/random/generator.hpp"

namespace cudalab::host {
namespace {

using protocol::Distribution;
using protocol::Element;
using protocol::Engine;

constexpr LibraryStatus kRandNotInitialized{101, "CURAND_STATUS_NOT_INITIALIZED"},
    kRandTypeError{103, "CURAND_STATUS_TYPE_ERROR"}, kRandOutOfRange{104, "CURAND_STATUS_OUT_OF_RANGE"},
    kRandNotMultiple{105, "CURAND_STATUS_LENGTH_NOT_MULTIPLE"}, kRandLaunchFailure{201, "CURAND_STATUS_LAUNCH_FAILURE"};

constexpr LibraryVersion kRandVersion = CUDART_VERSION >= 13000 ? LibraryVersion{10, 4, 0} : LibraryVersion{10, 3, 7};

/// The values of curandOrdering_t.
enum RandOrdering : int {
  kBest = 100,
  kDefaultOrder = 101,
  kSeeded = 102,
  kLegacy = 103,
  kDynamic = 104,
  kQuasi = 201
};

struct RandSettings {
  protocol::RandomDraw next{.restart = 1};
  cudaStream_t stream = nullptr;
  std::uint64_t offset = 0;  ///< The position at which the current seed or offset began.
  bool has_state = false;
  std::unique_ptr<libraries::Generator> on_host;  ///< Null for a generator of the device.
};

HandleSettings<RandSettings>& generators() { return never_destroyed<HandleSettings<RandSettings>>(); }

template <class Use>
int with_generator(std::string_view function, Handle handle, Use use) {
  return LibraryApi::run(Library::curand, function, [&](LibraryApi& api) {
    RandSettings* const settings = generators().find(handle);
    if (!settings) api.refuse_handle(kRandNotInitialized, handle);
    use(api, *settings);
  });
}

/// `type` is a curandRngType_t.
Engine engine_of(LibraryApi& api, int type) {
  constexpr auto kEngines = std::to_array<std::pair<int, Engine>>({{100, Engine::xorwow},
                                                                   {101, Engine::xorwow},
                                                                   {121, Engine::mrg32k3a},
                                                                   {141, Engine::mtgp32},
                                                                   {142, Engine::mt19937},
                                                                   {161, Engine::philox},
                                                                   {200, Engine::sobol32},
                                                                   {201, Engine::sobol32},
                                                                   {203, Engine::sobol64}});
  if (is_one_of(type, {202, 204})) unsupported("cuRAND's scrambled Sobol generators");
  const auto* const row = std::ranges::find(kEngines, type, &std::pair<int, Engine>::first);
  if (row == kEngines.end()) {
    api.refuse(kRandTypeError, value_text("rng_type", type), "pass a type such as CURAND_RNG_PSEUDO_DEFAULT");
  }
  if (row->second == Engine::mtgp32 && !libraries::Mtgp32::has_parameters()) {
    unsupported("CURAND_RNG_PSEUDO_MTGP32, in a packaged cudalab or one built without cuRAND's headers,");
  }
  return row->second;
}

int create_generator(std::string_view function, Handle* generator, int type,
                     std::unique_ptr<libraries::Generator> on_host) {
  return LibraryApi::run(Library::curand, function, [&](LibraryApi& api) {
    api.require_pointer(kRandNotInitialized, generator, "generator");
    RandSettings settings{.on_host = std::move(on_host)};
    settings.next.engine = engine_of(api, type);
    const Handle handle = api.runtime.value(protocol::CreateLibraryHandle{Library::curand});
    generators().add(handle, std::move(settings));
    api.give(kRandNotInitialized, generator, handle, "generator");
  });
}

void check_count(LibraryApi& api, const protocol::RandomDraw& draw, std::size_t count) {
  const std::string count_is = value_text("n", static_cast<std::int64_t>(count));
  if (libraries::comes_in_pairs(draw) && count % 2 != 0) {
    api.refuse(kRandNotMultiple, count_is + ", but this generator makes normal values in pairs",
               "round the count up to an even number, and allocate room for that many values");
  }
  if (count % draw.dimensions != 0) {
    api.refuse(kRandNotMultiple,
               count_is + ", but the generator has " + std::to_string(draw.dimensions) + " dimensions",
               "ask for the number of points times the number of dimensions");
  }
}

/// A generator allocates its state when it first needs it. A capture forbids that, as it forbids cudaFree(0).
void allocate_state(LibraryApi& api, RandSettings& settings) {
  if (!settings.has_state && !settings.on_host) api.runtime.ask(protocol::Free{});
  settings.has_state = true;
}

struct RandShape {
  Distribution distribution = Distribution::bits;
  double mean = 0, deviation = 1;
};

int generate(std::string_view function, Handle handle, void* output, std::size_t count, Element element,
             RandShape shape) {
  return with_generator(function, handle, [&](LibraryApi& api, RandSettings& settings) {
    protocol::RandomDraw draw = settings.next;
    draw.distribution = shape.distribution;
    draw.mean = shape.mean;
    draw.deviation = shape.deviation;
    if (shape.distribution == Distribution::bits && (element == Element::u64) != (draw.engine == Engine::sobol64)) {
      api.refuse(kRandTypeError, "the generator does not make integers of this size",
                 "use curandGenerateLongLong with CURAND_RNG_QUASI_SOBOL64, and curandGenerate with every other type");
    }
    check_count(api, draw, count);
    if (count == 0) return;
    allocate_state(api, settings);
    if (settings.on_host) {
      const std::span bytes(static_cast<std::byte*>(output), count * size_of(element));
      api.use_on_host(
          kRandLaunchFailure, output, bytes.size(), AccessMode::write, "outputPtr",
          "pass host memory, or make the generator with curandCreateGenerator, not curandCreateGeneratorHost");
      settings.on_host->fill(draw, element, bytes);
    } else {
      api.submit({.handle = handle,
                  .stream = library_stream(settings.stream),
                  .draw = draw,
                  .routine = protocol::Routine::random},
                 {}, {operand_at(output, "outputPtr", element, {{{count, 1}}})});
    }
    settings.next.position += libraries::advance_of(draw, count);
    settings.next.restart = 0;
  });
}

/// A new seed does not take cuRAND back to the start of the sequence. Where it goes on depends on the generator.
void change_seed(RandSettings& settings, std::uint64_t seed) {
  protocol::RandomDraw& next = settings.next;
  if (next.engine == Engine::philox) next.position = settings.offset += (next.position - settings.offset) / 4;
  if (next.engine == Engine::mtgp32 && settings.on_host) next.position = 0;
  next.seed = seed;
  next.restart = 1;
}

bool takes_ordering(Engine engine, int order) {
  if (libraries::is_quasi(engine)) return order == kQuasi;
  return is_one_of<int>(order, {kBest, kDefaultOrder, kLegacy}) || (order == kSeeded && engine == Engine::xorwow);
}

/// The direction numbers of each dimension, as cuRAND's device API takes them.
template <class Word>
struct DirectionVectors {
  static constexpr std::size_t kBits = 8 * sizeof(Word);

  DirectionVectors() {
    for (std::uint32_t dimension = 0; dimension < libraries::kMostSobolDimensions; ++dimension) {
      const libraries::Sobol sequence(dimension, 0);
      for (std::size_t i = 0; i < kBits; ++i)
        words.push_back(static_cast<Word>(sequence.directions()[i] >> (64 - kBits)));
    }
  }

  std::vector<Word> words;
};

/// `set` is a curandDirectionVectorSet_t, in which the scrambled set follows the plain one.
template <class Word>
int give_directions(std::string_view function, Word** vectors, int set, int plain_set) {
  return LibraryApi::run(Library::curand, function, [&](LibraryApi& api) {
    if (set == plain_set + 1) unsupported("cuRAND's scrambled Sobol generators");
    if (set != plain_set) api.refuse(kRandOutOfRange, value_text("set", set), "pass the set with this number of bits");
    api.give(kRandOutOfRange, vectors, never_destroyed<DirectionVectors<Word>>().words.data(), "vectors");
  });
}

}  // namespace

extern "C" {

int curandCreateGenerator(Handle* generator, int type) { return create_generator(__func__, generator, type, nullptr); }

int curandCreateGeneratorHost(Handle* generator, int type) {
  return create_generator(__func__, generator, type, std::make_unique<libraries::Generator>());
}

int curandDestroyGenerator(Handle generator) {
  return with_generator(__func__, generator, [&](LibraryApi& api, RandSettings& settings) {
    const bool frees_state = !settings.on_host && settings.has_state;
    generators().remove(generator);
    api.runtime.ask(protocol::DestroyLibraryHandle{Library::curand, generator, frees_state});
  });
}

int curandSetStream(Handle generator, cudaStream_t stream) {
  return with_generator(__func__, generator, [&](LibraryApi&, RandSettings& settings) { settings.stream = stream; });
}

int curandSetPseudoRandomGeneratorSeed(Handle generator, std::uint64_t seed) {
  return with_generator(__func__, generator, [&](LibraryApi& api, RandSettings& settings) {
    if (libraries::is_quasi(settings.next.engine)) {
      api.refuse(kRandTypeError, "a quasirandom generator has no seed", "remove this call, or set an offset instead");
    }
    if (seed != settings.next.seed) change_seed(settings, seed);
  });
}

int curandSetGeneratorOffset(Handle generator, std::uint64_t offset) {
  return with_generator(__func__, generator, [&](LibraryApi& api, RandSettings& settings) {
    if (libraries::is_twister(settings.next.engine)) {
      api.refuse(kRandTypeError, "a Mersenne Twister cannot skip values",
                 "use another seed, or another type of generator");
    }
    settings.next.position = settings.offset = offset;
    settings.next.restart = 1;
  });
}

int curandSetGeneratorOrdering(Handle generator, int order) {
  return with_generator(__func__, generator, [&](LibraryApi& api, RandSettings& settings) {
    const Engine engine = settings.next.engine;
    const bool is_dynamic =
        order == kDynamic && !settings.on_host && !libraries::is_quasi(engine) && engine != Engine::mt19937;
    if (!is_dynamic && !takes_ordering(engine, order)) {
      api.refuse(kRandOutOfRange, value_text("order", order) + ", which this generator does not have",
                 "pass CURAND_ORDERING_PSEUDO_DEFAULT, or CURAND_ORDERING_QUASI_DEFAULT for a quasirandom generator");
    }
    settings.next.legacy = order == kLegacy ? 1 : 0;
    settings.next.restart = 1;
  });
}

int curandSetQuasiRandomGeneratorDimensions(Handle generator, unsigned dimensions) {
  return with_generator(__func__, generator, [&](LibraryApi& api, RandSettings& settings) {
    constexpr unsigned kMostDimensions = 20000;
    if (!libraries::is_quasi(settings.next.engine)) {
      api.refuse(kRandTypeError, "a pseudorandom generator has no dimensions", "remove this call");
    }
    if (dimensions < 1 || dimensions > kMostDimensions) {
      api.refuse(kRandOutOfRange, value_text("num_dimensions", dimensions), "pass a number from 1 to 20000");
    }
    if (dimensions > libraries::kMostSobolDimensions) unsupported("a Sobol generator with more than 3667 dimensions");
    settings.next.dimensions = dimensions;
  });
}

int curandGenerateSeeds(Handle generator) { return with_generator(__func__, generator, allocate_state); }

int curandGenerate(Handle generator, void* output, std::size_t count) {
  return generate(__func__, generator, output, count, Element::u32, {});
}
int curandGenerateLongLong(Handle generator, void* output, std::size_t count) {
  return generate(__func__, generator, output, count, Element::u64, {});
}
int curandGenerateUniform(Handle generator, void* output, std::size_t count) {
  return generate(__func__, generator, output, count, Element::f32, {Distribution::uniform});
}
int curandGenerateUniformDouble(Handle generator, void* output, std::size_t count) {
  return generate(__func__, generator, output, count, Element::f64, {Distribution::uniform});
}
int curandGenerateNormal(Handle generator, void* output, std::size_t count, float mean, float deviation) {
  return generate(__func__, generator, output, count, Element::f32, {Distribution::normal, mean, deviation});
}
int curandGenerateNormalDouble(Handle generator, void* output, std::size_t count, double mean, double deviation) {
  return generate(__func__, generator, output, count, Element::f64, {Distribution::normal, mean, deviation});
}
int curandGenerateLogNormal(Handle generator, void* output, std::size_t count, float mean, float deviation) {
  return generate(__func__, generator, output, count, Element::f32, {Distribution::log_normal, mean, deviation});
}
int curandGenerateLogNormalDouble(Handle generator, void* output, std::size_t count, double mean, double deviation) {
  return generate(__func__, generator, output, count, Element::f64, {Distribution::log_normal, mean, deviation});
}

int curandGetDirectionVectors32(std::uint32_t** vectors, int set) {
  return give_directions(__func__, vectors, set, 101);
}
int curandGetDirectionVectors64(std::uint64_t** vectors, int set) {
  return give_directions(__func__, vectors, set, 103);
}

int curandGetVersion(int* version) {
  return LibraryApi::run(Library::curand, __func__, [&](LibraryApi& api) {
    api.give(kRandOutOfRange, version, kRandVersion.major * 1000 + kRandVersion.minor * 100 + kRandVersion.patch,
             "version");
  });
}

int curandGetProperty(int type, int* value) {
  return LibraryApi::run(Library::curand, __func__,
                         [&](LibraryApi& api) { give_property(api, kRandOutOfRange, kRandVersion, type, value); });
}
}

}  // namespace cudalab::host
