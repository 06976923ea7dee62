#include "executor/sql/formats/csv/cutter.h"

#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/sql/formats/csv/layout.h"

namespace minispark::sql {
namespace {

constexpr size_t kSampleBytes = 16 << 10;

// A record's start after `offset`, if the text there settles that. A line starts either a record or
// within quotes. Both readings are followed, and where they end a record together, one does end.
std::optional<uint64_t> FindCertainStart(const FileInfo& file, uint64_t offset,
                                         const CsvDialect& dialect) {
  std::string sample(kSampleBytes, '\0');
  sample.resize(InputOrThrow(InputOrThrow(OpenStored(file, offset, offset + kSampleBytes))
                                 ->Read(sample.data(), sample.size())));
  const size_t feed = sample.find('\n');
  if (feed == std::string::npos) return std::nullopt;
  if (dialect.quote == 0 || !dialect.quotes_span_lines) return offset + feed + 1;
  sample[feed] = dialect.quote;
  CsvTokenizer tokenizer(dialect);
  size_t within = feed;
  size_t outside = feed + 1;
  while (within != outside) {
    size_t& behind = within < outside ? within : outside;
    const size_t size = tokenizer.Split(std::string_view(sample).substr(behind), /*is_last=*/false);
    if (size == 0) return std::nullopt;
    behind += size;
  }
  return offset + outside;
}

// The input is at the start of a record.
void CutByReading(TextInput& input, const CsvDialect& dialect, uint64_t bytes, uint64_t end,
                  std::vector<uint64_t>& starts) {
  CsvTokenizer tokenizer(dialect);
  for (uint64_t goal = input.offset() + bytes; goal < end;) {
    // Lines up to the next quote are whole records.
    std::string_view plain = input.text().substr(0, goal - input.offset());
    plain = plain.substr(0, plain.find(dialect.quote));
    input.Consume(plain.rfind('\n') + 1);
    if (!tokenizer.NextRecord(input) || input.offset() >= end) break;
    if (input.offset() >= goal) goal = starts.emplace_back(input.offset()) + bytes;
  }
}

}  // namespace

std::vector<uint64_t> CutCsv(const ScanSpec& spec, const FileInfo& file, uint64_t bytes) {
  std::optional<TextInput> input(std::in_place, file, spec.options, 0, file.size);
  const CsvDialect dialect = CsvLayout::Read(spec, file, *input).dialect;
  std::vector<uint64_t> starts;
  for (uint64_t last = input->offset(); last + bytes < file.size;) {
    const std::optional<uint64_t> start = FindCertainStart(file, last + bytes, dialect);
    if (!start || *start >= file.size) break;
    last = starts.emplace_back(*start);
  }
  if (!starts.empty()) input.emplace(file, spec.options, starts.back(), file.size);
  CutByReading(*input, dialect, bytes, file.size, starts);
  return starts;
}

}  // namespace minispark::sql
