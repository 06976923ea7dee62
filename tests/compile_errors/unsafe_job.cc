// A job that compiles, unless one of the macros below makes it unsafe.

#include <minispark.h>

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    const std::string text = args[0];
    const size_t size = text.size();
#if defined(CAPTURE_REFERENCE)
    const auto function = [&size](int i) { return i + size; };
#elif defined(CAPTURE_POINTER)
    const auto function = [pointer = &size](int i) { return i + *pointer; };
#elif defined(CAPTURE_STRING)
    const auto function = [text](int i) { return i + text.size(); };
#elif defined(CAPTURE_STRING_VIEW)
    const auto function = [view = std::string_view(text)](int i) { return i + view.size(); };
#elif defined(UNSERIALIZABLE_ROW)
    const auto function = [size](int i) { return std::make_shared<size_t>(i + size); };
#elif defined(WIDE_KEY)
    const auto function = [size](int i) { return std::pair(__int128{i} << 64, size); };
#elif defined(WRONG_PARAMETER)
    const auto function = [size](const std::string& line) { return line.size() + size; };
#else
    const auto function = [size](int i) { return i + size; };
#endif
#if defined(NARROW_ZERO)
    sc.Range(10).Aggregate(0, std::plus{}, std::plus{});
#endif
    sc.Parallelize({1, 2}).Map(function).Collect();
  });
}
