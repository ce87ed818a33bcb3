#include "io/results.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "io/text.hpp"

namespace cuttle {

struct Results::Emitter {
  YAML::Emitter out;

  /// Quotes all but lower-case words that no version of YAML reads as anything else.
  void text(const std::string& text) {
    constexpr std::array<std::string_view, 9> reserved{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
    const bool is_word = !text.empty() && text[0] >= 'a' &&
                         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    if (!is_word || std::ranges::count(reserved, text) > 0) out << YAML::DoubleQuoted;
    out << text;
  }

  void node(const Results& tree) {
    switch (tree.kind_) {
      case Kind::plain:
        out << tree.scalar_;
        break;
      case Kind::text:
        text(tree.scalar_);
        break;
      case Kind::list:
        if (std::ranges::all_of(tree.items_, [](const Results& item) { return item.kind_ == Kind::plain; })) {
          out << YAML::Flow;
        }
        out << YAML::BeginSeq;
        for (const Results& item : tree.items_) node(item);
        out << YAML::EndSeq;
        break;
      case Kind::map:
        out << YAML::BeginMap;
        for (std::size_t i = 0; i < tree.keys_.size(); ++i) {
          text(tree.keys_[i]);
          node(tree.items_[i]);
        }
        out << YAML::EndMap;
        break;
    }
  }
};

Results::Results(double value) : kind_(Kind::plain), scalar_(fmt::format("{}", value)) {
  if (!std::isfinite(value)) refuse_result("results.yaml");
  // YAML 1.1 reads 1e-05 as text.
  if (scalar_.find('.') == std::string::npos) scalar_.insert(std::min(scalar_.find('e'), scalar_.size()), ".0");
}

Results& Results::operator[](std::string_view key) {
  if (kind_ != Kind::map) throw std::logic_error(fmt::format("the result that should hold {} is no map", key));
  const std::size_t dot = key.find('.');
  const std::size_t index = std::ranges::find(keys_, key.substr(0, dot)) - keys_.begin();
  if (index == keys_.size()) {
    keys_.emplace_back(key.substr(0, dot));
    items_.emplace_back();
  }
  return dot == std::string_view::npos ? items_[index] : items_[index][key.substr(dot + 1)];
}

Results& Results::append() {
  if (kind_ == Kind::map && items_.empty()) kind_ = Kind::list;
  if (kind_ != Kind::list) throw std::logic_error("the result that should take an item is no list");
  return items_.emplace_back();
}

std::string Results::yaml() const {
  Emitter emitter;
  emitter.out.SetOutputCharset(YAML::EscapeNonAscii);
  emitter.node(*this);
  return std::string(emitter.out.c_str()) + "\n";
}

}  // namespace cuttle
