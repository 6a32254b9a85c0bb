#include <fmt/format.h>

#include <algorithm>

#include "framework/ptx/arithmetic/word_lists.hpp"
#include "tests/hardware/probe.hpp"

namespace cudalab::probes {
namespace {

constexpr unsigned kMatrixCases = 256;
constexpr unsigned kTileWords = kScratchBytes / 8 / kBlockThreads;

/// One operand of a matrix instruction, such as A of m16n8k16 in f16.
struct Matrix {
  Matrix(const std::string& shape, char role, const std::string& element, bool in_wmma) {
    const auto size = [&](char letter) {
      return static_cast<unsigned>(std::stoi(shape.substr(shape.find(letter) + 1)));
    };
    rows = size(role == 'b' ? 'k' : 'm');
    columns = size(role == 'a' ? 'k' : 'n');
    const bool is_fp8 = element[0] == 'e';
    bits = is_fp8 ? 8 : bits_of(element);
    register_type = is_fp8 ? element + "x4" : bits == 16 ? element + "x2" : bits < 32 ? "b32" : element;
    distinct = rows * columns * bits / kBlockThreads / std::max(32U, bits);
    registers = in_wmma && element == "f16" && role < 'c' ? 8 : distinct;
  }

  /// In braces, repeating the distinct registers as a loaded fragment does.
  std::string operand(std::string_view prefix, std::size_t first) const {
    std::string list = register_list(prefix, first, distinct);
    for (unsigned given = distinct; given < registers; given += distinct) {
      list += ", " + register_list(prefix, first, distinct);
    }
    return '{' + list + '}';
  }

  unsigned rows, columns, bits, distinct, registers;
  std::string register_type;
};

Probe matrix_probe(const std::string& name) { return {.name = name, .cases = kMatrixCases, .draw = Draw::moderate}; }

/// A probe whose first inputs fill the block's memory.
Probe tile_probe(const std::string& name, const std::string& space) {
  Probe probe = matrix_probe(name);
  probe.inputs.assign(kTileWords, "b64");
  probe.body = fmt::format("mad.wide.u32 %w0, %lane, 8, %{};\n", space);
  for (unsigned i = 0; i < kTileWords; ++i) probe.body += fmt::format("st.{}.b64 [%w0+{}], %a{};\n", space, 256 * i, i);
  probe.body += "bar.sync 0;\n";
  return probe;
}

void return_tile(Probe& probe, const std::string& space) {
  probe.outputs.assign(kTileWords, "b64");
  probe.body += "\nbar.sync 0;";
  for (unsigned i = 0; i < kTileWords; ++i) probe.body += fmt::format("\nld.{}.b64 %d{}, [%w0+{}];", space, i, 256 * i);
}

Probe wmma_transfer(char role, const std::string& layout, const std::string& shape, const std::string& type) {
  const Matrix matrix(shape, role, type, true);
  const std::string space = layout == "row" ? "global" : "shared";
  const std::string opcode = fmt::format("wmma.{}.{}.sync.aligned.{}.{}.{}.{}", role == 'd' ? "store" : "load", role,
                                         layout, shape, space, type);
  const unsigned line_bits = (layout == "row" ? matrix.columns : matrix.rows) * matrix.bits;
  const unsigned stride = (std::max(128U, line_bits) + 128) / matrix.bits;
  Probe probe = tile_probe(opcode, space);
  if (role == 'd') {
    probe.inputs.insert(probe.inputs.end(), matrix.registers, matrix.register_type);
    probe.body += fmt::format("{} [%{}], {}, {};", opcode, space, matrix.operand("%a", kTileWords), stride);
    return_tile(probe, space);
  } else {
    probe.outputs.assign(matrix.registers, matrix.register_type);
    probe.body += fmt::format("{} {{{}}}, [%{}], {};", opcode, register_list("%d", 0, matrix.registers), space, stride);
  }
  return probe;
}

void add_wmma_transfers(std::vector<Probe>& probes, const std::string& shapes, const std::string& factors,
                        const std::string& sums) {
  for (const std::string& shape : expand(shapes)) {
    for (const std::string layout : {"row", "col"}) {
      for (const std::string& type : expand(factors)) {
        if (bits_of(type) >= 8 || layout == "row") probes.push_back(wmma_transfer('a', layout, shape, type));
        if (bits_of(type) >= 8 || layout == "col") probes.push_back(wmma_transfer('b', layout, shape, type));
      }
      for (const std::string& type : expand(sums)) {
        for (const char role : {'c', 'd'}) probes.push_back(wmma_transfer(role, layout, shape, type));
      }
    }
  }
}

Probe product_probe(const std::string& opcode) {
  std::string shape;
  std::vector<std::string> types;
  for (const std::string_view word : ptx::split_words(opcode, '.')) {
    if (word.find_first_of("123468") != std::string_view::npos) (word[0] == 'm' ? shape : types.emplace_back()) = word;
  }
  if (types.size() == 2) types.insert(types.begin() + 1, 2, "f16");
  const bool in_wmma = opcode.starts_with("wmma");
  const Matrix d(shape, 'd', types[0], in_wmma);
  Probe probe = matrix_probe(opcode);
  probe.outputs.assign(d.registers, d.register_type);
  probe.body = opcode + ' ' + d.operand("%d", 0);
  for (const char role : {'a', 'b', 'c'}) {
    const Matrix source(shape, role, types.at(1 + role - 'a'), in_wmma);
    probe.body += ", " + source.operand("%a", probe.inputs.size());
    probe.inputs.insert(probe.inputs.end(), source.distinct, source.register_type);
  }
  probe.body += ';';
  return probe;
}

void add_row_transfers(std::vector<Probe>& probes, unsigned count, const std::string& transposed) {
  const std::string form = fmt::format("matrix.sync.aligned.m8n8.x{}{}.shared.b16", count, transposed);
  const std::string scattered_rows = "xor.b32 %t0, %lane, 5; mad.wide.u32 %w1, %t0, 48, %shared;\n";
  Probe load = tile_probe("ld" + form, "shared"), store = tile_probe("st" + form, "shared");
  load.outputs.assign(count, "b32");
  load.body += fmt::format("{}ld{} {{{}}}, [%w1];", scattered_rows, form, register_list("%d", 0, count));
  store.inputs.insert(store.inputs.end(), count, "b32");
  store.body += fmt::format("{}st{} [%w1], {{{}}};", scattered_rows, form, register_list("%a", kTileWords, count));
  return_tile(store, "shared");
  probes.insert(probes.end(), {load, store});
}

constexpr const char* kProducts[] = {
    "wmma.mma.sync.aligned.{row,col}.{row,col}.{m16n16k16,m32n8k16,m8n32k16}.{f32.f32,f32.bf16.bf16.f32,s32.s8.s8.s32}",
    "wmma.mma.sync.aligned.row.col.{m16n16k16,m32n8k16,m8n32k16}.{f16.f16,f32.f16,f16.f32,s32.u8.u8.s32.satfinite}",
    "wmma.mma.sync.aligned.{row,col}.{row,col}.m16n16k8.f32.tf32.tf32.f32",
    "wmma.mma.sync.aligned.{row.col,col.row}.m8n8k4{,.rz,.rm,.rp}.f64.f64.f64.f64",
    "wmma.mma.sync.aligned.row.col.m8n8k32.s32.{s4.s4,u4.u4}.s32",
    "wmma.mma.{xor,and}.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",
    "mma.sync.aligned.{m16n8k8,m16n8k16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}",
    "mma.sync.aligned.{m16n8k4,m16n8k8}.row.col.f32.tf32.tf32.f32",
    "mma.sync.aligned.{m16n8k16,m16n8k32}.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32",
    "mma.sync.aligned.{m16n8k16,m16n8k32}.row.col.f16.e4m3.{e4m3,e5m2}.f16",
    "mma.sync.aligned.{m8n8k4,m16n8k4,m16n8k8,m16n8k16}.row.col.f64.f64.f64.f64",
    "mma.sync.aligned.{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8.s8,u8.s8}.s32",
    "mma.sync.aligned.{m8n8k32,m16n8k32,m16n8k64}.row.col.s32.{s4.u4,u4.u4}.s32",
    "mma.sync.aligned.{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{xor,and}.popc",
};

}  // namespace

std::vector<Probe> matrix_probes() {
  std::vector<Probe> probes;
  add_wmma_transfers(probes, "{m16n16k16,m32n8k16,m8n32k16}", "{f16,bf16,s8,u8}", "{f16,f32,s32}");
  add_wmma_transfers(probes, "m16n16k8", "tf32", "f32");
  for (const std::string& opcode : expand("wmma.load.c.sync.aligned.{row,col}.m32n8k16.shared.f32")) {
    Probe& probe = probes.emplace_back(tile_probe(opcode + "/no-stride", "shared"));
    probe.outputs.assign(8, "f32");
    probe.body += fmt::format("{} {{{}}}, [%shared];", opcode, register_list("%d", 0, 8));
  }
  add_wmma_transfers(probes, "m8n8k4", "f64", "f64");
  add_wmma_transfers(probes, "m8n8k32", "{s4,u4}", "s32");
  add_wmma_transfers(probes, "m8n8k128", "b1", "s32");
  for (const char* pattern : kProducts) {
    for (const std::string& opcode : expand(pattern)) probes.push_back(product_probe(opcode));
  }
  for (const unsigned count : {1, 2, 4}) {
    for (const char* transposed : {"", ".trans"}) add_row_transfers(probes, count, transposed);
  }
  const std::string transpose = "movmatrix.sync.aligned.m8n8.trans.b16";
  probes.push_back({transpose, {"b32"}, {"b32"}, transpose + " %d0, %a0;", kMatrixCases});
  return probes;
}

}  // namespace cudalab::probes
