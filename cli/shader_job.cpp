// Reads the options of `weft run`.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "shaders.hpp"

namespace weft::cli {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view form, std::string_view given) {
  throw std::invalid_argument(fmt::format("{}: expected {}, not {}", option, form, given));
}

template <class T>
T number(std::string_view text, std::string_view option, std::string_view form) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) refuse(option, form, text);
  return value;
}

std::pair<std::string, std::string> split(const std::string& text, std::string_view option, std::string_view form) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos || sign + 1 == text.size()) refuse(option, form, text);
  return {text.substr(0, sign), text.substr(sign + 1)};
}

std::string slot(std::string_view text, std::string_view option) {
  if (text == "immediate") return "immediate";
  const auto part = [&](std::string_view digits) {
    return number<std::uint32_t>(digits, option, "a binding's number");
  };
  const std::size_t dot = text.find('.');
  if (dot == std::string::npos) return fmt::format("0.{}", part(text));
  return fmt::format("{}.{}", part(text.substr(0, dot)), part(text.substr(dot + 1)));
}

}  // namespace

ShaderJob::ShaderJob(const ShaderWords& words) : file(words.file), entry(words.entry) {
  for (std::size_t axis = 0, start = 0; start <= words.groups.size(); ++axis) {
    if (axis == groups.size()) refuse("--groups", "X[,Y[,Z]]", words.groups);
    const std::size_t end = std::min(words.groups.find(',', start), words.groups.size());
    groups[axis] = number<std::uint32_t>(words.groups.substr(start, end - start), "--groups", "a whole number");
    start = end + 1;
  }
  for (const std::string& word : words.sets) {
    const auto [name, text] = split(word, "--set", "NAME=VALUE");
    const double value =
        text == "true" ? 1 : (text == "false" ? 0 : number<double>(text, "--set", "a number, true or false"));
    if (!overrides.emplace(name, value).second) throw std::invalid_argument("--set: " + name + " is given twice");
  }
  const auto is_bound = [&](const std::string& key) { return inputs.contains(key) || zeros.contains(key); };
  for (const std::string& word : words.binds) {
    const auto [name, source] = split(word, "--bind", "N=FILE or N=zeros:BYTES");
    const std::string key = slot(name, "--bind");
    if (is_bound(key)) throw std::invalid_argument("--bind: " + key + " is given twice");
    if (source.starts_with("zeros:")) {
      zeros[key] = number<std::size_t>(source.substr(6), "--bind", "a count of bytes");
    } else {
      inputs[key] = source;
    }
  }
  for (const std::string& word : words.saves) {
    const auto [name, text] = split(word, "--save", "N=FILE");
    const std::string key = slot(name, "--save");
    if (!is_bound(key)) throw std::invalid_argument("--save: " + key + " has no --bind");
    const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(text));
    for (const auto& earlier : outputs) {
      if (earlier.second == target) throw std::invalid_argument("--save: " + text + " is given twice");
    }
    outputs.emplace(key, target);
  }
}

}  // namespace weft::cli
