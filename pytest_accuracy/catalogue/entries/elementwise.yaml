operators:
  abs:
    torch: torch.abs(x)
    mindspore: ops.abs
    mint: mint.abs
    integers: true
  neg:
    torch: torch.neg(x)
    mindspore: ops.neg
    mint: mint.neg
    integers: true
  sign:
    torch: torch.sign(x)
    mindspore: ops.sign
    mint: mint.sign
    integers: true
  square:
    torch: torch.square(x)
    mindspore: ops.square
    mint: mint.square
    integers: true
  ceil:
    torch: torch.ceil(x)
    mindspore: ops.ceil
    mint: mint.ceil
  floor:
    torch: torch.floor(x)
    mindspore: ops.floor
    mint: mint.floor
  round:
    torch: torch.round(x)
    mindspore: ops.round
    mint: mint.round
  trunc:
    torch: torch.trunc(x)
    mindspore: ops.trunc
    mint: mint.trunc
  frac:
    torch: torch.frac(x)
    mindspore: ops.frac
    mint: mint.frac
  reciprocal:
    torch: torch.reciprocal(x)
    mindspore: ops.reciprocal
    mint: mint.reciprocal
  sqrt:
    torch: torch.sqrt(x)
    mindspore: ops.sqrt
    mint: mint.sqrt
  rsqrt:
    torch: torch.rsqrt(x)
    mindspore: ops.rsqrt
    mint: mint.rsqrt
  exp:
    torch: torch.exp(x)
    mindspore: ops.exp
    mint: mint.exp
  exp2:
    torch: torch.exp2(x)
    mindspore: ops.exp2
    mint: mint.exp2
  expm1:
    torch: torch.expm1(x)
    mindspore: ops.expm1
    mint: mint.expm1
  log:
    torch: torch.log(x)
    mindspore: ops.log
    mint: mint.log
  log2:
    torch: torch.log2(x)
    mindspore: ops.log2
    mint: mint.log2
  log10:
    torch: torch.log10(x)
    mindspore: ops.log10
    mint: mint.log10
  log1p:
    torch: torch.log1p(x)
    mindspore: ops.log1p
    mint: mint.log1p
  sin:
    torch: torch.sin(x)
    mindspore: ops.sin
    mint: mint.sin
  cos:
    torch: torch.cos(x)
    mindspore: ops.cos
    mint: mint.cos
  tan:
    torch: torch.tan(x)
    mindspore: ops.tan
    mint: mint.tan
  asin:
    torch: torch.asin(x)
    mindspore: ops.asin
    mint: mint.asin
  acos:
    torch: torch.acos(x)
    mindspore: ops.acos
    mint: mint.acos
  atan:
    torch: torch.atan(x)
    mindspore: ops.atan
    mint: mint.atan
  sinh:
    torch: torch.sinh(x)
    mindspore: ops.sinh
    mint: mint.sinh
  cosh:
    torch: torch.cosh(x)
    mindspore: ops.cosh
    mint: mint.cosh
  tanh:
    torch: torch.tanh(x)
    mindspore: ops.tanh
    mint: mint.tanh
  asinh:
    torch: torch.asinh(x)
    mindspore: ops.asinh
    mint: mint.asinh
  acosh:
    torch: torch.acosh(x)
    mindspore: ops.acosh
    mint: mint.acosh
  atanh:
    torch: torch.atanh(x)
    mindspore: ops.atanh
    mint: mint.atanh
  erf:
    torch: torch.erf(x)
    mindspore: ops.erf
    mint: mint.erf
  erfc:
    torch: torch.erfc(x)
    mindspore: ops.erfc
    mint: mint.erfc
  erfinv:
    torch: torch.erfinv(x)
    mindspore: ops.erfinv
    mint: mint.erfinv
    inputs: {x: {low: -1, high: 1}}
  sinc:
    torch: torch.sinc(x)
    mindspore: ops.sinc
    mint: mint.sinc
  isfinite:
    torch: torch.isfinite(x)
    mindspore: ops.isfinite
    mint: mint.isfinite
  isinf:
    torch: torch.isinf(x)
    mindspore: ops.isinf
    mint: mint.isinf
  isnan:
    torch: torch.isnan(x)
    mindspore: ops.isnan
  nan_to_num:
    torch: torch.nan_to_num(x, 0.0, 100.0, -100.0)
    mindspore: ops.nan_to_num
    mint: mint.nan_to_num
  clamp:
    torch: torch.clamp(x, -1.0, 2.0)
    mindspore: ops.clamp
    mint: mint.clamp
    rewrite: ops.where((x < -1) | (x > 2), ops.stop_gradient(ops.clamp(x, -1.0, 2.0)), x)
  pow_scalar:
    torch: torch.pow(x, 3)
    mindspore: ops.pow
    mint: mint.pow
  mul_scalar:
    torch: torch.mul(x, 0.1)
    mindspore: ops.mul
    mint: mint.mul
  add:
    torch: torch.add(x, y)
    mindspore: ops.add
    mint: mint.add
    inputs: &two {x: {broadcast: true}, y: {broadcast: true}}
    integers: true
  sub:
    torch: torch.sub(x, y)
    mindspore: ops.sub
    mint: mint.sub
    inputs: *two
    integers: true
  mul:
    torch: torch.mul(x, y)
    mindspore: ops.mul
    mint: mint.mul
    inputs: *two
    integers: true
  div:
    torch: torch.div(x, y)
    mindspore: ops.div
    mint: mint.div
    inputs: *two
    integers: true
  pow:
    torch: torch.pow(x, y)
    mindspore: ops.pow
    mint: mint.pow
    inputs: *two
  remainder:
    torch: torch.remainder(x, y)
    mindspore: ops.remainder
    mint: mint.remainder
    inputs: *two
    integers: true
    unaligned: ops.Mod()(x, y)
  fmod:
    torch: torch.fmod(x, y)
    mindspore: ops.fmod
    mint: mint.fmod
    inputs: *two
    integers: true
  floor_divide:
    torch: torch.floor_divide(x, y)
    mindspore: ops.floor_divide
    mint: mint.floor_divide
    inputs: *two
    integers: true
  maximum:
    torch: torch.maximum(x, y)
    mindspore: ops.maximum
    mint: mint.maximum
    inputs: *two
    integers: true
    rewrite: ops.where(ops.isnan(x) | ops.isnan(y), x + y, ops.maximum(x, y))
  minimum:
    torch: torch.minimum(x, y)
    mindspore: ops.minimum
    mint: mint.minimum
    inputs: *two
    integers: true
    rewrite: ops.where(ops.isnan(x) | ops.isnan(y), x + y, ops.minimum(x, y))
  atan2:
    torch: torch.atan2(x, y)
    mindspore: ops.atan2
    mint: mint.atan2
    inputs: *two
  logaddexp:
    torch: torch.logaddexp(x, y)
    mindspore: ops.logaddexp
    mint: mint.logaddexp
    inputs: *two
  xlogy:
    torch: torch.xlogy(x, y)
    mindspore: ops.xlogy
    mint: mint.xlogy
    inputs: *two
    rewrite: ops.where(x == 0, ops.zeros_like(x), ops.xlogy(x, y))
  hypot:
    torch: torch.hypot(x, y)
    mindspore: ops.hypot
    inputs: *two
  copysign:
    torch: torch.copysign(x, y)
    mindspore: ops.copysign
    inputs: *two
    rewrite: ops.where(1 / y < 0, -ops.abs(x), ops.abs(x))
  eq:
    torch: torch.eq(x, y)
    mindspore: ops.eq
    mint: mint.eq
    inputs: *two
    integers: true
  ne:
    torch: torch.ne(x, y)
    mindspore: ops.ne
    mint: mint.ne
    inputs: *two
    integers: true
  lt:
    torch: torch.lt(x, y)
    mindspore: ops.lt
    mint: mint.lt
    inputs: *two
    integers: true
  le:
    torch: torch.le(x, y)
    mindspore: ops.le
    mint: mint.le
    inputs: *two
    integers: true
  gt:
    torch: torch.gt(x, y)
    mindspore: ops.gt
    mint: mint.gt
    inputs: *two
    integers: true
  ge:
    torch: torch.ge(x, y)
    mindspore: ops.ge
    mint: mint.greater_equal
    inputs: *two
    integers: true
  lerp:
    torch: torch.lerp(x, y, 0.25)
    mindspore: ops.lerp
    mint: mint.lerp
    inputs: {x: "...", y: "..."}
  where:
    torch: torch.where(mask, x, y)
    mindspore: ops.where
    mint: mint.where
    inputs: {x: "...", y: {broadcast: true}, mask: {dtype: bool}}
    integers: true
  logical_and:
    torch: torch.logical_and(x, y)
    mindspore: ops.logical_and
    mint: mint.logical_and
    inputs: {x: {dtype: bool}, y: {dtype: bool, broadcast: true}}
  bitwise_xor:
    torch: torch.bitwise_xor(x, y)
    mindspore: ops.bitwise_xor
    mint: mint.bitwise_xor
    inputs: {x: {dtype: int32}, y: {dtype: int32, broadcast: true}}
