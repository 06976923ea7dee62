// The table of scalar functions. There are three ways to add one, in the .cc of its family:
//
//   registry.AddScalar<Factorial>("factorial");     One row's logic, with fixed types.
//   registry.Add("nvl", 2, 2, RewriteNvl);          A rewrite into other functions.
//   registry.Add("size", 1, 1, TypeSize, Size);     A rule for its types, and a kernel.
//
// Names that start with '$' are for rewrites only.
#pragma once

#include "executor/sql/functions/resolve.h"
#include "executor/sql/functions/scalar.h"

namespace minispark::sql {

// One call while it is being resolved.
struct Binding {
  const Type& type(size_t place) const { return args[place]->type; }

  // Another function, under the same settings.
  ExprPtr Resolve(const std::string& function, Exprs arguments) const;
  // Unchecked. A literal stays one.
  ExprPtr Cast(const ExprPtr& expr, const Type& to) const;

  // Casts the argument where Spark would do so implicitly, and else rejects it.
  void Expect(size_t place, const Type& to);
  // For an array, a map or a struct. A bare NULL becomes one of NULLs.
  const Type& ExpectNested(size_t place, TypeId id);
  // A string or a bare NULL becomes a DOUBLE.
  const Type& ExpectNumber(size_t place);
  void ExpectOrderable(size_t place) const;
  // Casts these arguments, or all, to their common type, and gives that.
  Type Unify(const std::vector<size_t>& places);
  Type UnifyAll();
  // The argument must be constant. It becomes a literal of the type.
  const Value& ExpectConstant(size_t place, const Type& to);

  // `wanted` completes "argument 1 must be ...".
  [[noreturn]] void Reject(size_t place, const std::string& wanted) const;
  // With a subclass of DATATYPE_MISMATCH. `cause` ends the sentence.
  [[noreturn]] void Mismatch(const std::string& subclass, const std::string& cause) const;
  void CheckCount(size_t least, size_t most) const;

  // The call with its arguments as they are now.
  ExprPtr Make(const Type& result, bool nullable = true) const;
  // For one that is NULL only for a NULL argument or a tolerated error.
  ExprPtr MakeStrict(const Type& result) const;
  // By the signature, of those from `AddScalar`, that suits the arguments best.
  ExprPtr MakeByOverload();

  bool ansi() const;
  std::string zone() const;

  std::string name;
  Exprs args;
  const Config& config;
  OnError on_error;
};

Binding Bind(std::string name, Exprs args, const Config& config);

struct Function {
  static constexpr size_t kAny = -1;
  using Rule = ExprPtr (*)(Binding& call);
  using ParameterRule = std::vector<Type> (*)(Binding& call, size_t place);

  // For the last parameter of the overloads, or the one before those that have one already.
  Function& Default(ExprPtr value);
  // The types of all the parameters that a lambda at some place may take.
  Function& Lambda(ParameterRule types);

  size_t least_args = 0;
  size_t most_args = 0;
  Rule rule = nullptr;
  // For arguments that no overload takes.
  Kernel kernel = nullptr;
  std::vector<Overload> overloads;
  Exprs defaults;
  ParameterRule lambda_parameters = nullptr;
};

class FunctionRegistry {
 public:
  // See scalar.h for the types of the function `kFn`. Its first
  // parameter may be a `Call&`. It never sees a NULL. A name may be added with several signatures.
  template <auto kFn>
  Function& AddScalar(const char* name) {
    static constexpr Overload kOverload = row_types::Adapt<kFn>(kFn);
    return AddOverload(name, kOverload);
  }
  Function& Add(const char* name, size_t least_args, size_t most_args, Function::Rule rule,
                Kernel kernel = nullptr);
  void AddAlias(const char* alias, const char* name);
  // Like the function `name`, with NULL in place of its errors.
  void AddTry(const char* alias, const char* name);

  struct Table;
  explicit FunctionRegistry(Table& table) : table_(table) {}

 private:
  Function& AddOverload(const char* name, const Overload& overload);

  Table& table_;
};

Kernel KernelOf(const Expr& call);

ExprPtr IntLiteral(int32_t number);
ExprPtr DoubleLiteral(double number);
ExprPtr StringLiteral(std::string text);
ExprPtr NullLiteral(const Type& type = TypeId::kNull);
// Whether it has the same value in every row.
bool IsConstant(const Expr& expr);
// A literal, if the expression is constant and can be evaluated without an error. Else itself.
ExprPtr Fold(const ExprPtr& expr);

}  // namespace minispark::sql
