#include <fmt/format.h>

#include "framework/ptx/arithmetic/form.hpp"
#include "framework/ptx/arithmetic/word_lists.hpp"
#include "tests/hardware/probe.hpp"

namespace cudalab::probes {
namespace {

struct Row {
  const char* opcodes;
  /// Results, '=', sources. T, S and R are the opcode's types and W is twice T; u is u32, p a predicate, c the carry
  /// flag, l a lane's number and a an angle from -pi to pi.
  std::string_view shape;
  Tolerance tolerance{};
};

const Row kIntegerRows[] = {
    {"{add,sub,mul.lo,mul.hi,div,rem,min,max}.{u,s}{16,32,64}", "T=TT"},
    {"{add.sat,sub.sat,min.relu,max.relu}.s32", "T=TT"},
    {"{add,min,max}.{u,s}16x2", "T=TT"},
    {"{min,max}.relu.s16x2", "T=TT"},
    {"{mad.lo,mad.hi,sad}.{u,s}{16,32,64}", "T=TTT"},
    {"{mad,mad24}.hi.sat.s32", "T=TTT"},
    {"mul.wide.{u,s}{16,32}", "W=TT"},
    {"mad.wide.{u,s}{16,32}", "W=TTW"},
    {"mul24.{lo,hi}.{u,s}32", "T=TT"},
    {"mad24.{lo,hi}.{u,s}32", "T=TTT"},
    {"{neg,abs}.s{16,32,64}", "T=T"},
    {"{add,sub}.cc.{u,s}{32,64}", "Tc=TT"},
    {"{addc,subc}.{u,s}{32,64}", "T=TTc"},
    {"{addc,subc}.cc.{u,s}{32,64}", "Tc=TTc"},
    {"mad.{lo,hi}.cc.{u,s}{32,64}", "Tc=TTT"},
    {"madc.{lo,hi}.{u,s}{32,64}", "T=TTTc"},
    {"madc.{lo,hi}.cc.{u,s}{32,64}", "Tc=TTTc"},
    {"{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32", "u=uuu"},
    {"{and,or,xor}.{pred,b16,b32,b64}", "T=TT"},
    {"{not,mov}.{pred,b16,b32,b64}", "T=T"},
    {"mov.{f32,f64}", "T=T"},
    {"cnot.b{16,32,64}", "T=T"},
    {"{shl.b,shr.b,shr.u,shr.s}{16,32,64}", "T=Tu"},
    {"shf.{l,r}.{clamp,wrap}.b32", "T=TTu"},
    {"bmsk.{clamp,wrap}.b32", "T=uu"},
    {"szext.{clamp,wrap}.{u,s}32", "T=Tu"},
    {"{popc,clz}.b{32,64}", "u=T"},
    {"bfind{,.shiftamt}.{u,s}{32,64}", "u=T"},
    {"brev.b{32,64}", "T=T"},
    {"fns.b32", "T=Tlu"},
    {"bfe.{u,s}{32,64}", "T=Tuu"},
    {"bfi.b{32,64}", "T=TTuu"},
    {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "T=TTT"},
    {"{vadd,vsub,vavrg,vabsdiff,vmin,vmax}{2,4}.{u32.u32.u32,s32.s32.s32,s32.u32.s32,u32.s32.u32}{,.sat,.add}",
     "u=uuu"},
    {"vset{2,4}.{u32.u32,s32.s32,u32.s32}.{eq,ne,lt,le,gt,ge}{,.add}", "u=uuu"},
    {"{vadd,vsub,vabsdiff,vmin,vmax}.{u32.u32.u32,s32.s32.s32,s32.u32.s32}", "u=uu"},
    {"{vadd,vsub,vabsdiff,vmin,vmax}.{u32.u32.u32,s32.s32.s32,s32.u32.s32}.add", "u=uuu"},
    {"{vshl,vshr}.{u32.u32,s32.s32}.u32.{clamp,wrap}", "u=uu"},
    {"{vshl,vshr}.{u32.u32,s32.s32}.u32.{clamp,wrap}.add", "u=uuu"},
    {"vset.{u32.u32,s32.s32,u32.s32}.{eq,lt,ge}", "u=uu"},
    {"vset.{u32.u32,s32.s32,u32.s32}.{ne,le,gt}.add", "u=uuu"},
};

const Row kFloatRows[] = {
    {"{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32", "T=TT"},
    {"{add,sub,mul}{,.rn,.rz,.rm,.rp}.f64", "T=TT"},
    {"{add,sub,mul}{,.ftz}{,.sat}.{f16,f16x2}", "T=TT"},
    {"{add,sub,mul}{,.rn}.{bf16,bf16x2}", "T=TT"},
    {"{fma,mad}.{rn,rz,rm,rp}{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", "T=TTT"},
    {"fma.rn{,.ftz}{,.sat,.relu}.{f16,f16x2}", "T=TTT"},
    {"fma.rn{,.relu}.{bf16,bf16x2}", "T=TTT"},
    {"div.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", "T=TT"},
    {"{rcp,sqrt}.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", "T=T"},
    {"{neg,abs}{,.ftz}.{f16,f16x2,f32}", "T=T"},
    {"{neg,abs}.{bf16,bf16x2,f64}", "T=T"},
    {"copysign.{f32,f64}", "T=TT"},
    {"{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f16,f16x2,f32}", "T=TT"},
    {"{min,max}{,.NaN}{,.xorsign.abs}.{bf16,bf16x2}", "T=TT"},
    {"{min,max}.f64", "T=TT"},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "p=T"},
    {"div.{approx,full}{,.ftz}.f32", "T=TT", {2}},
    {"{rcp,sqrt}.approx{,.ftz}.f32", "T=T", {1}},
    {"{rsqrt,ex2}.approx{,.ftz}.f32", "T=T", {2}},
    {"lg2.approx{,.ftz}.f32", "T=T", {2, 0x1p-22}},
    {"{sin,cos}.approx{,.ftz}.f32", "T=a", {0, 0x1p-20}},
    {"tanh.approx.f32", "T=T", {0, 0x1p-16}},
    {"{tanh.approx.f16,tanh.approx.bf16,ex2.approx.f16,ex2.approx.ftz.bf16}{,x2}", "T=T", {1}},
    {"rsqrt.approx.f64", "T=T", {1}},
    {"{rcp,rsqrt}.approx.ftz.f64", "T=T", {0x1p33}},
};

const Row kComparisonRows[] = {
    {"setp.{eq,ne}.{b,u,s}{16,32,64}", "p=TT"},
    {"setp.{lt,le,gt,ge}.{u,s}{16,32,64}", "p=TT"},
    {"setp.{lo,ls,hi,hs}.u{16,32,64}", "pp=TT"},
    {"setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f16,ftz.f16,bf16,f32,ftz.f32,f64}", "p=TT"},
    {"setp.{eq,ne,lt,geu,nan}.{f16x2,ftz.f16x2,bf16x2,f32,f64}", "pp=TT"},
    {"setp.{lt,ne}.{and,or,xor}.{s32,u64,f16,f32,f64}", "p=TTp"},
    {"setp.{lt,ne}.{and,or,xor}.{s32,u64,f16x2,f32,f64}", "pp=TTp"},
    {"set.{eq,lt,ge}.{u32,s32,f32}.{u16,s32,u64,f32,f64}", "T=SS"},
    {"set.{le,neu}.{f16.f16,f16.f32,u16.f16,s32.f16,bf16.f32,u32.bf16,ftz.u32.f32}", "T=SS"},
    {"set.{le,neu}.{f16x2.f16x2,u32.f16x2,ftz.s32.f16x2,bf16x2.bf16x2,u32.bf16x2}", "T=SS"},
    {"set.gt.{and,or,xor}.{u32.s32,f32.f64,f16.s32,f16x2.f16x2}", "T=SSp"},
    {"selp.{b16,u32,s64,f32,f64}", "T=TTp"},
    {"slct.{b16,u32,s64,f32,f64}.{s32,f32}", "T=TTS"},
    {"slct.ftz.{u32,f32}.f32", "T=TTS"},
};

const Row kConversionRows[] = {
    {"cvt.{u,s}{8,16,32,64}.{u,s}{8,16,32,64}", "T=S"},
    {"cvt.sat.{u,s}8.{u,s}{16,32,64}", "T=S"},
    {"cvt.sat.{u,s}16.{u,s}{32,64}", "T=S"},
    {"cvt.sat.{u,s}32.{u,s}64", "T=S"},
    {"cvt.sat.{u8.s8,s8.u8,u16.s8,u16.s16,s16.u16,u32.s16,u32.s32,s32.u32,u64.s32,u64.s64,s64.u64}", "T=S"},
    {"cvt.{rni,rzi,rmi,rpi}.{u,s}{8,16,32,64}.{f16,f32,f64}", "T=S"},
    {"cvt.{rni,rzi,rmi,rpi}.{u,s}{16,32,64}.bf16", "T=S"},
    {"cvt.{rmi,rpi}.ftz{,.sat}.{u,s}{32,64}.f32", "T=S"},
    {"cvt.{rn,rz,rm,rp}.{f16,f32,f64}.{u,s}{8,16,32,64}", "T=S"},
    {"cvt.{rn,rz,rm,rp}.bf16.{u,s}{16,32,64}", "T=S"},
    {"cvt.rn.sat.{f16,f32,f64}.s32", "T=S"},
    {"cvt{,.rni,.rzi,.rmi,.rpi}{,.sat}.{f16.f16,f32.f32,ftz.f32.f32,f64.f64}", "T=S"},
    {"cvt.{rni,rzi,rmi,rpi}.bf16.bf16", "T=S"},
    {"cvt.{rn,rz,rm,rp}{,.sat}.{f16.f32,ftz.f16.f32,f16.f64,f32.f64,ftz.f32.f64}", "T=S"},
    {"cvt.{rn,rz,rm,rp}.{bf16.f32,ftz.bf16.f32,bf16.f64,bf16.f16,f16.bf16}", "T=S"},
    {"cvt{,.sat}.{f32.f16,ftz.f32.f16,f64.f16,f64.f32,ftz.f64.f32}", "T=S"},
    {"cvt.{f32,ftz.f32,f64}.bf16", "T=S"},
    {"cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32", "T=S"},
    {"cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", "T=SS"},
    {"cvt.{rna,rna.satfinite,rn,rz,rn.relu,rz.relu}.tf32.f32", "T=S"},
    {"cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32", "T=SS"},
    {"cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f16x2", "T=S"},
    {"cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2}", "T=S"},
    {"cvt.pack.sat.{u,s}16.s32", "u=SS"},
    {"cvt.pack.sat.{u,s}{2,4,8}.s32.b32", "u=SSR"},
};

std::string type_for(const std::string& opcode, char letter) {
  std::vector<std::string> types;
  for (const std::string_view word : ptx::split_words(opcode, '.')) {
    if (ptx::lanewise::find_type(word) != nullptr) types.emplace_back(word);
  }
  if (letter == 'W') return types[0][0] + std::to_string(2 * bits_of(types[0]));
  if (const std::size_t place = std::string_view("TSR").find(letter); place < 3) return types.at(place);
  return letter == 'u' ? "u32" : letter == 'l' ? "lane" : letter == 'a' ? "angle" : "pred";
}

Probe instruction_probe(const std::string& opcode, const Row& row) {
  const std::size_t equals = row.shape.find('=');
  const std::string_view results = row.shape.substr(0, equals), sources = row.shape.substr(equals + 1);
  Probe probe{.name = results == "pp" ? opcode + "|q" : opcode, .tolerance = row.tolerance};
  if (!row.tolerance.exact()) probe.cases = sources.size() == 1 ? 192 : 512;
  for (const char letter : results) probe.outputs.push_back(type_for(opcode, letter));
  for (const char letter : sources) probe.inputs.push_back(type_for(opcode, letter));

  const std::size_t written = sources.size() - (sources.ends_with('c') ? 1 : 0);
  if (sources.ends_with('c')) probe.body = fmt::format("selp.u32 %t0, 1, 0, %a{}; add.cc.u32 %t0, %t0, -1;\n", written);
  probe.body += fmt::format("{} %d0{}, {};", opcode, results == "pp" ? "|%d1" : "", register_list("%a", 0, written));
  if (results.ends_with('c')) probe.body += "\naddc.u32 %t0, 0, 0; setp.ne.u32 %d1, %t0, 0;";
  return probe;
}

}  // namespace

std::vector<Probe> arithmetic_probes() {
  std::vector<Probe> probes;
  for (const auto rows :
       std::initializer_list<std::span<const Row>>{kIntegerRows, kFloatRows, kComparisonRows, kConversionRows}) {
    for (const Row& row : rows) {
      for (const std::string& opcode : expand(row.opcodes)) probes.push_back(instruction_probe(opcode, row));
    }
  }
  for (const int table : {0x00, 0x1e, 0x80, 0x96, 0xca, 0xe8, 0xfe}) {
    probes.push_back({fmt::format("lop3.b32/{:#x}", table),
                      {"b32"},
                      {"b32", "b32", "b32"},
                      fmt::format("lop3.b32 %d0, %a0, %a1, %a2, {};", table)});
  }
  probes.push_back({"setp/negated", {"pred"}, {"s32", "s32", "pred"}, "setp.lt.and.s32 %d0, %a0, %a1, !%a2;"});
  probes.push_back({"subtraction/128-bit",
                    {"u64", "u64", "u32"},
                    {"u64", "u64", "u64", "u64"},
                    "sub.cc.u64 %d0, %a0, %a1; subc.cc.u64 %d1, %a2, %a3; subc.u32 %d2, 0, 0;"});
  probes.push_back({"guarded", {"u32"}, {"u32", "u32", "pred"}, "mov.u32 %d0, %a0; @!%a2 mul.lo.u32 %d0, %d0, %a1;"});
  probes.push_back({"mov/pack",
                    {"b64", "b16", "b16", "b32"},
                    {"b32", "b32"},
                    "mov.b64 %d0, {%a1, %a0}; mov.b32 {%d1, %d2}, %a0; mov.b32 %d3, {%d2, %d1};"});
  return probes;
}

}  // namespace cudalab::probes
