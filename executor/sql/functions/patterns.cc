// The functions of regular expressions.
#include "common/columnar/builder.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/java_pattern.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/regex.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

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

// Finds a block's separators first, so that no branch depends on the length of a piece.
void AppendPiecesBetween(const ByteClass& separators, View text, VectorBuilder& out) {
  constexpr size_t kBlock = 512;
  size_t begin = 0;
  for (size_t block = 0; block < text.size(); block += kBlock) {
    uint32_t places[kBlock];
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t at = block; at < std::min(block + kBlock, text.size()); ++at) {
      places[count] = at;
      count += separators.Has(text[at]);
    }
    for (const uint32_t end : std::span(places, count)) {
      const size_t first = std::exchange(begin, end + 1);
      if (separators.repeats && first == end && end > 0) continue;
      if (end - first <= Text::kInlineBytes && first + Text::kInlineBytes <= text.size()) {
        out.AppendElement(Text::OfPadded(&text[first], end - first));
      } else {
        out.AppendText(text.substr(first, end - first));
      }
    }
  }
  out.AppendText(text.substr(begin));
}

// With a positive limit, there are at most that many.
void AppendPieces(Regex& regex, View text, int32_t limit, VectorBuilder& out) {
  const ByteClass* separators = regex.byte_class();
  if (limit <= 0 && separators != nullptr && (separators->repeats || !separators->has_wide()))
    return AppendPiecesBetween(*separators, text, out);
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
  const Vector nulls = call.NewResult();
  VectorBuilder lists(call.type);
  VectorBuilder& items = lists.child(0);
  for (int row = 0; row < call.rows; ++row) {
    if (nulls.IsNull(row)) {
      lists.AppendNull();
      continue;
    }
    const View text = call.args[0].At<Text>(row).view();
    kAppend(Search(call, text, call.args[1].At<Text>(row).view()), text,
            call.args[2].At<int32_t>(row), items);
    CheckItemCount(items.size());
    lists.EndNested();
  }
  return lists.Finish();
}

}  // namespace

void RegisterPatternFunctions(FunctionRegistry& registry) {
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
