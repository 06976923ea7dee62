// Splitting text into words, for user functions.
#pragma once

#include <bit>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "common/letters.h"
#include "executor/rdd/byte_masks.h"

namespace minispark {

// The runs of a text between ASCII whitespace, as views. `Storage` is std::string_view, or
// std::string if the range owns its text.
template <class Storage>
class WordRange {
 public:
  class iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;
    using pointer = const std::string_view*;
    using reference = std::string_view;

    iterator() = default;
    explicit iterator(std::string_view text) : block_(text.data()), left_(text.size()) {
      if (text.empty()) return;
      Scan();
      ++*this;
    }

    std::string_view operator*() const { return word_; }
    const std::string_view* operator->() const { return &word_; }
    bool operator==(const iterator& other) const { return word_.data() == other.word_.data(); }

    [[gnu::always_inline]] iterator& operator++() {
      const char* begin = NextEdge();
      word_ = begin == nullptr ? std::string_view() : std::string_view(begin, NextEdge());
      return *this;
    }
    iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }

   private:
    // Past its end, the text counts as whitespace, so a word's end always comes.
    [[gnu::always_inline]] void Scan() {
      const uint64_t spaces = left_ == 0 ? ~uint64_t{0} : internal::MarkWhitespace(block_, left_);
      edges_ = spaces ^ (spaces << 1 | after_space_);
      after_space_ = spaces >> 63;
    }

    // Starts and ends of words alternate.
    [[gnu::always_inline]] const char* NextEdge() {
      while (edges_ == 0) {
        if (left_ < 64) return nullptr;
        block_ += 64;
        left_ -= 64;
        Scan();
      }
      return block_ + std::countr_zero(std::exchange(edges_, edges_ & (edges_ - 1)));
    }

    const char* block_ = nullptr;
    size_t left_ = 0;
    uint64_t edges_ = 0;
    uint64_t after_space_ = 1;
    std::string_view word_;
  };

  explicit WordRange(Storage text) : text_(std::move(text)) {}

  iterator begin() const { return iterator(text_); }
  iterator end() const { return {}; }
  const Storage& text() const { return text_; }

 private:
  Storage text_;
};

inline WordRange<std::string_view> Words(std::string_view text) { return WordRange(text); }

// Of a temporary string, which the range keeps: `Words(Lower(line))` is safe.
template <std::same_as<std::string> Temporary>
WordRange<std::string> Words(Temporary&& text) {
  return WordRange(std::forward<Temporary>(text));
}

}  // namespace minispark
