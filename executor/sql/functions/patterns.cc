// LIKE, and the functions of regular expressions.
#include "common/columnar/builder.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/regex.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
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
      } else if (letter == "%") {
        parts_.emplace_back();
        regex += ".*";
      } else {
        has_underscore = true;
        regex += '.';
      }
    });
    if (has_underscore) regex_.emplace(regex + "\\z");
  }

  bool Matches(View text) {
    if (regex_) return regex_->Occurs(text);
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

 private:
  // What stands between the percent signs.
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

Regex& Compiled(Call& call, View pattern) {
  return call.Remembered(pattern, [](View source) { return Regex(source); });
}

Regex& Search(Call& call, View text, View pattern) {
  Regex& regex = Compiled(call, pattern);
  regex.Start(text);
  return regex;
}

View GroupOf(const Regex& regex, int64_t number) {
  if (number >= 0 && number <= regex.group_count()) return regex.group(static_cast<int>(number));
  throw SqlError("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
                 "The regular expression has groups 0 to " + std::to_string(regex.group_count()) +
                     ", and no group " + std::to_string(number) + ".");
}

bool Rlike(Call& call, View text, View pattern) { return Compiled(call, pattern).Occurs(text); }

View Extract(Call& call, View text, View pattern, int32_t group) {
  Regex& regex = Search(call, text, pattern);
  return regex.Next() ? GroupOf(regex, group) : View();
}

std::optional<View> FirstMatch(Call& call, View text, View pattern) {
  const View match = Extract(call, text, pattern, 0);
  return match.empty() ? std::nullopt : std::optional(match);
}

int32_t MatchPosition(Call& call, View text, View pattern, int32_t) {
  Regex& regex = Search(call, text, pattern);
  return regex.Next() ? CountChars({text.data(), regex.group(0).data()}) + 1 : 0;
}

int32_t CountMatches(Call& call, View text, View pattern) {
  int32_t count = 0;
  for (Regex& regex = Search(call, text, pattern); regex.Next();) ++count;
  return count;
}

// $1 and ${name} stand for groups, and a backslash makes the next character plain.
void AppendReplacement(const Regex& regex, View replacement, std::string& out) {
  for (Scanner in{replacement}; !in.done();) {
    if (!in.Take('$')) {
      if (in.rest.size() > 1) in.Take('\\');
      out += TakeChar(in.rest);
      continue;
    }
    int64_t number = in.TakeDigits(1, 1).value_or(-1);
    if (const size_t close = in.rest.find('}'); number < 0 && close != View::npos && in.Take('{')) {
      number = regex.GroupNamed(in.rest.substr(0, close - 1));
      in.rest.remove_prefix(close);
    } else {
      while (number >= 0 && in.at_digit() &&
             10 * number + (in.rest[0] - '0') <= regex.group_count()) {
        number = 10 * number + *in.TakeDigits(1, 1);
      }
    }
    if (number < 0 || number > regex.group_count()) {
      throw SqlError("INVALID_REGEXP_REPLACE",
                     "The replacement '" + std::string(replacement) +
                         "' names a group that the pattern lacks. Write \\$ for a dollar sign.");
    }
    out += GroupOf(regex, number);
  }
}

View ReplaceMatches(Call& call, View text, View pattern, View replacement, int32_t position) {
  const View tail = SkipChars(text, position - int64_t{1});
  std::string& out = call.Scratch();
  const char* copied = text.data();
  for (Regex& regex = Search(call, tail, pattern); regex.Next(); copied = regex.group(0).end()) {
    AppendReplacement(regex, replacement, out.append(copied, regex.group(0).data()));
    CheckTextSize(std::ssize(out));
  }
  return out.append(copied, text.end());
}

void AppendMatches(Regex& regex, View, int32_t group, VectorBuilder& out) {
  while (regex.Next()) out.AppendText(GroupOf(regex, group));
}

// With a positive limit, there are at most that many.
void AppendPieces(Regex& regex, View text, int32_t limit, VectorBuilder& out) {
  const char* begin = text.data();
  for (int32_t count = 1; count != limit && regex.Next();) {
    const View match = regex.group(0);
    if (match.end() == text.data()) continue;
    // Splitting at the empty pattern gives the characters, and nothing after the last.
    if (regex.is_empty() && match.data() == text.end()) break;
    out.AppendText({begin, match.data()});
    begin = match.end();
    ++count;
  }
  out.AppendText({begin, text.end()});
}

// For the functions from a text, a pattern and a number to an array of strings.
template <int32_t kDefault>
ExprPtr ResolveToStrings(Binding& call) {
  if (call.args.size() == 2) call.args.push_back(IntLiteral(kDefault));
  call.Expect(0, TypeId::kString);
  call.Expect(1, TypeId::kString);
  call.Expect(2, TypeId::kInt);
  return call.MakeStrict(Type::Array(TypeId::kString, call.name != "split"));
}

template <auto kAppend>
Vector ToStrings(Call& call) {
  VectorBuilder items(TypeId::kString);
  ListPicker lists(call.NewResult());
  lists.ForEachRow([&](int row) {
    const View text = call.args[0].At<Text>(row).view();
    const int before = items.size();
    kAppend(Search(call, text, call.args[1].At<Text>(row).view()), text,
            call.args[2].At<int32_t>(row), items);
    lists.AddAll(before, items.size());
  });
  return lists.FinishWith({items.Finish()});
}

}  // namespace

void RegisterPatternFunctions(FunctionRegistry& registry) {
  registry.Add("like", 2, 3, ResolveLike, Like);
  registry.Add("ilike", 2, 3, ResolveLike);
  registry.AddScalar<WithBackslashes>("$with_backslashes");
  registry.AddScalar<Rlike>("rlike");
  registry.AddScalar<Extract>("regexp_extract").Default(IntLiteral(1));
  registry.AddScalar<FirstMatch>("regexp_substr");
  registry.AddScalar<MatchPosition>("regexp_instr").Default(IntLiteral(0));
  registry.AddScalar<CountMatches>("regexp_count");
  registry.AddScalar<ReplaceMatches>("regexp_replace").Default(IntLiteral(1));
  registry.Add("regexp_extract_all", 2, 3, ResolveToStrings<1>, ToStrings<AppendMatches>);
  registry.Add("split", 2, 3, ResolveToStrings<-1>, ToStrings<AppendPieces>);
  registry.AddAlias("regexp", "rlike");
  registry.AddAlias("regexp_like", "rlike");
}

}  // namespace minispark::sql
