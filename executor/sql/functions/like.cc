// LIKE and ILIKE.
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/regex.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

[[noreturn]] void ThrowBadEscape(View pattern, bool at_end) {
  throw SqlError(at_end ? "INVALID_FORMAT.ESC_AT_THE_END" : "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
                 "In the LIKE pattern '" + std::string(pattern) +
                     "', the escape character must come before %, _ or itself.");
}

// Calls `visit(character, is_wildcard)`.
template <class Visit>
void ReadLikePattern(View pattern, View escape, const Visit& visit) {
  for (View rest = pattern; !rest.empty();) {
    View letter = TakeChar(rest);
    const bool escaped = letter == escape;
    if (escaped && rest.empty()) ThrowBadEscape(pattern, true);
    if (escaped) letter = TakeChar(rest);
    const bool special = letter == "%" || letter == "_";
    if (escaped && !special && letter != escape) ThrowBadEscape(pattern, false);
    visit(letter, special && !escaped);
  }
}

class LikePattern {
 public:
  explicit LikePattern(View pattern) {
    std::string regex = "(?s)\\A";
    bool has_underscore = false;
    ReadLikePattern(pattern, "\\", [&](View letter, bool wildcard) {
      if (!wildcard) {
        parts_.back() += letter;
        if (std::ispunct(static_cast<uint8_t>(letter[0]))) regex += '\\';
        regex += letter;
        return;
      }
      parts_.emplace_back();
      has_underscore |= letter == "_";
      regex += letter == "_" ? "." : ".*";
    });
    if (has_underscore) regex_.emplace(regex + "\\z");
  }

  bool Matches(View text) { return HasParts(text) && (!regex_ || regex_->Occurs(text)); }

 private:
  // As if each wildcard were a percent sign.
  bool HasParts(View text) const {
    const View head = parts_.front();
    const View tail = parts_.back();
    if (parts_.size() == 1) return text == head;
    if (text.size() < head.size() + tail.size()) return false;
    if (!head.empty() && (text[0] != head[0] || !text.starts_with(head))) return false;
    if (!tail.empty() && !text.ends_with(tail)) return false;
    text = {text.data() + head.size(), text.size() - head.size() - tail.size()};
    for (size_t i = 1; i + 1 < parts_.size(); ++i) {
      const size_t at = FindBytes(text, parts_[i]);
      if (at == View::npos) return false;
      text.remove_prefix(at + parts_[i].size());
    }
    return true;
  }

  // What stands between the wildcards.
  std::vector<std::string> parts_{1};
  std::optional<Regex> regex_;
};

Vector Like(Call& call) {
  const auto compiled = [&](View pattern) -> LikePattern& {
    return call.Remembered(pattern, [](View text) { return LikePattern(text); });
  };
  const Vector& patterns = call.args[1];
  if (!patterns.is_constant() || patterns.IsNull(0)) {
    return MapRows<View, View>(
        call, [&](View text, View pattern) { return compiled(pattern).Matches(text); });
  }
  LikePattern& pattern = compiled(patterns.At<Text>(0).view());
  return MapRows<View>(call, [&](View text) { return pattern.Matches(text); });
}

// The same pattern with a backslash as its escape character.
View WithBackslashes(Call& call, View pattern, View escape) {
  if (CountChars(escape) != 1) throw SqlError("INVALID_ESCAPE_CHAR", "ESCAPE takes one character.");
  std::string& out = call.Scratch();
  ReadLikePattern(pattern, escape, [&](View letter, bool wildcard) {
    if (!wildcard && (letter == "%" || letter == "_" || letter == "\\")) out += '\\';
    out += letter;
  });
  return out;
}

ExprPtr ResolveLike(Binding& call) {
  for (size_t i = 0; i < call.args.size(); ++i) call.Expect(i, TypeId::kString);
  Exprs args = {call.args[0], call.args[1]};
  if (call.args.size() == 3)
    args[1] = Fold(call.Resolve("$with_backslashes", {args[1], call.args[2]}));
  if (call.name == "ilike") {
    for (ExprPtr& arg : args) arg = Fold(call.Resolve("lower", {arg}));
  }
  return MakeCall("like", TypeId::kBoolean, std::move(args));
}

}  // namespace

void RegisterLikeFunctions(FunctionRegistry& registry) {
  registry.Add("like", 2, 3, ResolveLike, Like);
  registry.Add("ilike", 2, 3, ResolveLike);
  registry.AddScalar<WithBackslashes>("$with_backslashes");
}

}  // namespace minispark::sql
