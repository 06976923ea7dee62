// DataFrame methods that depend on their input's columns, as trees of simpler steps.
#pragma once

#include "driver/connect/trees.h"

namespace minispark::connect {

using ExprPairs = std::vector<std::pair<ast::ExprPtr, ast::ExprPtr>>;

// missing_values.cc. No `names` stands for all columns.

// One literal for all columns whose type suits it, or one for each name.
ast::RelationPtr FillMissing(const sql::DataFrame& input, const ast::Names& names,
                             const ast::Exprs& values);
// Without `least`, no value may be missing.
ast::RelationPtr DropMissing(const sql::DataFrame& input, const ast::Names& names,
                             std::optional<int> least);
ast::RelationPtr Replace(const sql::DataFrame& input, const ast::Names& names,
                         const ExprPairs& old_and_new);

// statistics.cc

ast::RelationPtr Summary(const sql::DataFrame& input, const ast::Names& names,
                         ast::Names statistics);
ast::RelationPtr Crosstab(const sql::DataFrame& input, const std::string& rows,
                          const std::string& columns);
ast::RelationPtr Covariance(const sql::DataFrame& input, const std::string& a,
                            const std::string& b);
ast::RelationPtr Correlation(const sql::DataFrame& input, const std::string& a,
                             const std::string& b);
ast::RelationPtr Quantiles(const sql::DataFrame& input, const ast::Names& names,
                           const std::vector<double>& probabilities, double error);
ast::RelationPtr FrequentItems(const sql::DataFrame& input, const ast::Names& names,
                               double support);
ast::ExprPtr IsInSample(const ast::ExprPtr& stratum, const ExprPairs& fractions, int64_t seed);

// reshaping.cc. The first two run the input now.

ast::RelationPtr Tail(const sql::DataFrame& input, int rows);
// Without an index, the first column is it.
ast::RelationPtr Transposed(const sql::DataFrame& input, const ast::Exprs& index);
// Takes columns and fields by name.
ast::RelationPtr Conformed(const sql::DataFrame& input, const sql::Schema& schema);

}  // namespace minispark::connect
