// A vector as bytes. Integers are stored as their distance from the least, in as few bytes as the
// greatest needs. Nothing that lies under a NULL is stored, so equal vectors give equal bytes.

#include <algorithm>

#include "common/columnar/builder.h"
#include "common/columnar/vector.h"

namespace minispark::sql {
namespace {

enum class Form : uint8_t { kFlat, kConstant, kDictionary };

// Calls `visit(T{})` with the unsigned type of that many bytes.
template <class Visit>
void VisitWidth(int width, Visit visit) {
  if (width == 1) visit(uint8_t{});
  if (width == 2) visit(uint16_t{});
  if (width == 4) visit(uint32_t{});
  if (width == 8) visit(uint64_t{});
}

// Inlined, its results would live in the writer's memory, and GCC would not vectorize the loop.
template <class T>
[[gnu::noinline]] std::pair<T, T> LeastAndMost(const T* values, size_t count) {
  T least = count == 0 ? 0 : values[0];
  T most = least;
  for (size_t i = 0; i < count; ++i) {
    const T value = values[i];
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  return {least, most};
}

template <class T>
void WriteIntegers(ByteWriter& out, const T* __restrict values, size_t count) {
  const std::pair<T, T> bounds = LeastAndMost(values, count);
  const T least = bounds.first;
  const T most = bounds.second;
  const auto spread = static_cast<__uint128_t>(most) - static_cast<__uint128_t>(least);
  uint8_t width = 1;
  while (width < sizeof(T) && spread >> (8 * width) != 0) width *= 2;
  out.Put(width);
  if (width == sizeof(T)) return out.Append({reinterpret_cast<const char*>(values), count * width});
  out.Put(least);
  char* __restrict to = out.Reserve(count * width);
  VisitWidth(width, [&]<class Narrow>(Narrow) {
    for (size_t i = 0; i < count; ++i) {
      const Narrow distance = static_cast<Narrow>(values[i]) - static_cast<Narrow>(least);
      std::memcpy(to + i * sizeof distance, &distance, sizeof distance);
    }
  });
  out.Advance(count * width);
}

template <class T>
void ReadIntegers(ByteReader& in, T* __restrict values, size_t count) {
  const auto width = in.Get<uint8_t>();
  if (width == sizeof(T))
    return CopyBytes(reinterpret_cast<char*>(values), in.Take(count * width).data(), count * width);
  const T least = in.Get<T>();
  const char* __restrict from = in.Take(count * width).data();
  VisitWidth(width, [&]<class Narrow>(Narrow distance) {
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(&distance, from + i * sizeof distance, sizeof distance);
      values[i] = static_cast<T>(least + static_cast<T>(distance));
    }
  });
}

void WriteTexts(ByteWriter& out, const Text* texts, size_t count) {
  std::vector<uint32_t> sizes(count);
  size_t total = 0;
  for (size_t i = 0; i < count; ++i) total += sizes[i] = texts[i].size();
  WriteIntegers(out, sizes.data(), count);
  out.PutVarint(total);
  char* to = out.Reserve(total + Text::kInlineBytes);
  for (size_t i = 0; i < count; to += sizes[i++]) {
    texts[i].is_inline() ? std::memcpy(to, texts[i].data(), Text::kInlineBytes)
                         : std::memcpy(to, texts[i].data(), sizes[i]);
  }
  out.Advance(total);
}

void ReadTexts(ByteReader& in, Vector& vector) {
  std::vector<uint32_t> sizes(vector.size());
  ReadIntegers(in, sizes.data(), sizes.size());
  const std::string_view all = in.GetText();
  char* next = vector.AllocateText(all.size());
  CopyBytes(next, all.data(), all.size());
  Text* texts = vector.mutable_data<Text>();
  for (size_t i = 0; i < sizes.size(); next += sizes[i++])
    texts[i] = Text::OfPadded(next, sizes[i]);
}

// `vector` is flat, and the parts of a nested one lie side by side.
void WriteEntries(ByteWriter& out, const Vector& vector) {
  const size_t count = vector.size();
  const uint8_t* nulls = vector.nulls();
  if (nulls != nullptr && std::memchr(nulls, 1, count) == nullptr) nulls = nullptr;
  out.PutVarint(count);
  out.Put(nulls != nullptr);
  if (nulls != nullptr) out.Append({reinterpret_cast<const char*>(nulls), count});
  for (size_t i = 0; i < vector.type().children().size(); ++i) WriteVector(out, vector.child(i));
  if (vector.type().is(TypeId::kStruct)) return;
  VisitLayout(vector.type().layout(), [&]<class T>(T) {
    const T* values = vector.data<T>();
    std::vector<T> cleaned;
    if (nulls != nullptr) {
      cleaned.resize(count);
      for (size_t i = 0; i < count; ++i) cleaned[i] = nulls[i] != 0 ? T{} : values[i];
      values = cleaned.data();
    }
    if constexpr (IntegerElement<T>) {
      WriteIntegers(out, values, count);
    } else if constexpr (std::is_same_v<T, Text>) {
      WriteTexts(out, values, count);
    } else {
      out.Append({reinterpret_cast<const char*>(values), count * sizeof(T)});
    }
  });
}

Vector ReadEntries(ByteReader& in, const Type& type) {
  const size_t count = in.GetVarint();
  Vector vector = Vector::Flat(type, static_cast<int>(count));
  if (in.Get<uint8_t>() != 0) std::memcpy(vector.mutable_nulls(), in.Take(count).data(), count);
  std::vector<Vector> children(type.children().size());
  for (Vector& child : children) Read(in, child);
  vector.SetChildren(std::move(children));
  if (type.is(TypeId::kStruct)) return vector;
  VisitLayout(type.layout(), [&]<class T>(T) {
    if constexpr (IntegerElement<T>) {
      ReadIntegers(in, vector.mutable_data<T>(), count);
    } else if constexpr (std::is_same_v<T, Text>) {
      ReadTexts(in, vector);
    } else {
      CopyBytes(vector.mutable_data<char>(), in.Take(count * sizeof(T)).data(), count * sizeof(T));
    }
  });
  return vector;
}

Vector Compacted(const Vector& vector) {
  if (!vector.type().is_nested()) return vector.Flatten();
  VectorBuilder builder(vector.type());
  builder.Append(vector);
  return builder.Finish();
}

}  // namespace

void WriteVector(ByteWriter& out, const Vector& vector) {
  const size_t start = out.size();
  out.Put(uint64_t{0});
  WriteType(out, vector.type());
  const bool keeps_codes = vector.is_dictionary() && vector.type().layout() == Layout::kText &&
                           vector.entry_count() <= vector.size() / 4;
  const Form form = vector.is_constant() ? Form::kConstant
                    : keeps_codes        ? Form::kDictionary
                                         : Form::kFlat;
  out.Put(form);
  WriteEntries(out, Compacted(form == Form::kFlat ? vector : vector.entries()));
  if (form != Form::kFlat) out.PutVarint(vector.size());
  if (keeps_codes) WriteIntegers(out, vector.codes(), vector.size());
  const uint64_t length = out.size() - start - sizeof length;
  std::memcpy(out.data() + start, &length, sizeof length);
}

void Read(ByteReader& in, Vector& vector) {
  in.Get<uint64_t>();
  Type type;
  Read(in, type);
  const auto form = in.Get<Form>();
  vector = ReadEntries(in, type);
  if (form == Form::kFlat) return;
  const int size = static_cast<int>(in.GetVarint());
  vector = form == Form::kConstant ? vector.Repeat(0, size) : Vector::Dictionary(vector, size);
  if (form == Form::kDictionary) ReadIntegers(in, vector.mutable_codes(), size);
}

void SkipVector(ByteReader& in) { in.Take(in.Get<uint64_t>()); }

}  // namespace minispark::sql
