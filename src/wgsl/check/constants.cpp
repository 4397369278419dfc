// Literals, automatic conversions, and the values of constant expressions.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "ir/evaluate.hpp"
#include "wgsl/check/checker.hpp"

namespace weft::wgsl {
namespace {

struct Spelling {
  std::string_view digits;
  Type::Kind kind = Type::none;  ///< None if it is not a number.
  bool is_hex = false;
};

Spelling spelling_of(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  const bool has_exponent = text.find_first_of(is_hex ? "pP" : "eE") != Span::npos;
  const bool is_real = has_exponent || text.contains('.');
  constexpr std::array<std::pair<std::string_view, Type::Kind>, 7> suffixes{{{"li", Type::i64},
                                                                             {"lu", Type::u64},
                                                                             {"lf", Type::f64},
                                                                             {"i", Type::i32},
                                                                             {"u", Type::u32},
                                                                             {"f", Type::f32},
                                                                             {"h", Type::f16}}};
  Type::Kind kind = is_real ? Type::abstract_float : Type::abstract_int;
  for (const auto& [suffix, meant] : suffixes) {
    const bool fits = meant > Type::abstract_float ? !is_hex || has_exponent : !is_real;
    if (!fits || !text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    kind = meant;
    break;
  }
  const bool looks_octal = !is_hex && !is_real && text.size() > 1 && text[0] == '0';
  const bool starts_well = !text.empty() && (text[0] == '.' || std::isxdigit(static_cast<unsigned char>(text[0])) != 0);
  return {text, looks_octal || !starts_well ? Type::none : kind, is_hex};
}

/// Of a number that a double cannot hold.
bool is_tiny(const Spelling& number) {
  const std::size_t exponent = number.digits.find_first_of(number.is_hex ? "pP" : "eE");
  return exponent != Span::npos ? number.digits[exponent + 1] == '-' : number.digits.starts_with("0.");
}

/// Gives nothing if an abstract number does not fit in the other kind.
std::optional<std::uint64_t> converted(std::uint64_t bits, Type::Kind from, Type::Kind to) {
  const IrType type = in_ir(to);
  if (type.is_integer()) {
    const auto number = static_cast<std::int64_t>(bits);
    const bool fits = number < 0 ? type.is_signed() && number >= ir::sign_extend(type, ir::lowest_integer(type))
                                 : bits <= ir::highest_integer(type);
    return fits ? std::optional(ir::wrap(type, bits)) : std::nullopt;
  }
  const std::uint64_t nearest = ir::from_double(type, ir::to_double(in_ir(from), bits));
  return std::isfinite(ir::to_double(type, nearest)) ? std::optional(nearest) : std::nullopt;
}

}  // namespace

std::int64_t integer_value(const Expression& node) {
  const IrType type = in_ir(node.type->scalar);
  constexpr std::uint64_t highest = 0x7fff'ffff'ffff'ffff;
  return type.is_signed() ? ir::sign_extend(type, node.value[0])
                          : static_cast<std::int64_t>(std::min(node.value[0], highest));
}

void Checker::literal(Expression& node) {
  const std::span bits = module_.new_constant(node.span, 1);
  node.stage = Stage::constant;
  if (evaluation_ != Evaluation::nothing) node.value = bits;
  if (node.word == "true" || node.word == "false") {
    node.type = &types_.scalar(Type::boolean);
    bits[0] = node.word == "true" ? 1 : 0;
    return;
  }
  const Spelling number = spelling_of(node.word);
  const IrType type = in_ir(number.kind);
  const char* const end = number.digits.data() + number.digits.size();
  double real = 0;
  const std::from_chars_result read =
      type.is_float() ? std::from_chars(number.digits.data(), end, real,
                                        number.is_hex ? std::chars_format::hex : std::chars_format::general)
                      : std::from_chars(number.digits.data(), end, bits[0], number.is_hex ? 16 : 10);
  if (number.kind == Type::none || read.ptr != end) source_.fail(node.word, "'{}' is not a valid number", node.word);
  if (number.kind == Type::f16) require_f16(node.word);
  if (type.is_float()) bits[0] = ir::from_double(type, real);
  const bool fits = type.is_float()
                        ? (read.ec == std::errc() || is_tiny(number)) && std::isfinite(ir::to_double(type, bits[0]))
                        : read.ec == std::errc() && bits[0] <= ir::highest_integer(type);
  if (!fits) source_.fail(node.word, "{} does not fit in {}", node.word, name_of(number.kind));
  node.type = &types_.scalar(number.kind);
}

void Checker::convert(Expression& node, const Type& to, std::string_view what) {
  const Type& from = *node.type;
  if (&from == &to) return;
  if (!types_.converts(from, to)) source_.fail(node.span, "{} is {}, where {} is needed", what, from.name(), to.name());
  node.type = &to;
  if (node.value.empty()) return;
  const std::span bits = module_.new_constant(node.span, to.scalars);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    const Type::Kind before = from.scalar_at(i);
    const auto after = converted(node.value[i], before, to.scalar_at(i));
    if (!after) {
      source_.fail(node.span, "{} does not fit in {}",
                   before == Type::abstract_int ? std::to_string(static_cast<std::int64_t>(node.value[i]))
                                                : fmt::format("{}", ir::to_double(IrType::f64, node.value[i])),
                   name_of(to.scalar_at(i)));
    }
    bits[i] = *after;
  }
  node.value = bits;
}

bool Checker::settle_stage(Expression& node) const {
  node.stage = Stage::constant;
  bool is_known = evaluation_ != Evaluation::nothing;
  for (const Expression* operand : node.operands) {
    node.stage = std::max(node.stage, operand->stage);
    is_known = is_known && !operand->value.empty();
  }
  return is_known;
}

void Checker::evaluate(Expression& node) {
  if (!settle_stage(node)) return;
  const std::span bits = module_.new_constant(node.span, node.type->scalars);
  source_.spend(node.span, 8 * bits.size());
  evaluator_.evaluate(node, bits);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    const Type::Kind kind = node.type->scalar_at(i);
    if (in_ir(kind).is_float() && !std::isfinite(ir::to_double(in_ir(kind), bits[i]))) {
      source_.fail(node.span, "this constant is not a finite {}", name_of(kind));
    }
  }
  node.value = bits;
}

std::optional<std::int64_t> Checker::integer(Expression& node, Stage latest, std::string_view what) {
  const Type& type = value(node);
  if (!type.is_scalar() || !type.of_integers()) source_.fail(node.span, "{} is an integer, not {}", what, type.name());
  require_stage(node, latest, what);
  return node.value.empty() ? std::nullopt : std::optional(integer_value(node));
}

void Checker::require_stage(const Expression& node, Stage latest, std::string_view what) const {
  if (node.stage <= latest) return;
  const Expression* cause = &node;
  while (true) {
    const auto late =
        std::ranges::find_if(cause->operands, [&](const Expression* part) { return part->stage > latest; });
    if (late == cause->operands.end()) break;
    cause = *late;
  }
  source_.fail(cause->span, "{} must be made of constants{}, which '{}' is not", what,
               latest == Stage::pipeline ? " and overrides" : "", cause->word);
}

}  // namespace weft::wgsl
