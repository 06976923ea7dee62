// AES. A ciphertext starts with its initialization vector, and with GCM it ends in the tag.
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "common/letters.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

struct Mode {
  View name;
  View padding;
  size_t iv_bytes;
  size_t tag_bytes;
  // For keys of 16, 24 and 32 bytes.
  const EVP_CIPHER* (*ciphers[3])();
};

constexpr Mode kModes[] = {
    {"ECB", "PKCS", 0, 0, {EVP_aes_128_ecb, EVP_aes_192_ecb, EVP_aes_256_ecb}},
    {"CBC", "PKCS", 16, 0, {EVP_aes_128_cbc, EVP_aes_192_cbc, EVP_aes_256_cbc}},
    {"GCM", "NONE", 12, 16, {EVP_aes_128_gcm, EVP_aes_192_gcm, EVP_aes_256_gcm}}};

const uint8_t* BytesOf(View bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
uint8_t* EndOf(std::string& bytes, size_t back) {
  return reinterpret_cast<uint8_t*>(bytes.data() + bytes.size() - back);
}

// Null after a tolerated error. No message shows the key.
const Mode* CheckedMode(const Call& call, View name, View padding, Binary key, Binary aad) {
  const auto refuse = [&](const char* condition, const std::string& message) {
    FailUnlessTry(call, condition, message);
    return nullptr;
  };
  if (const size_t size = key.bytes.size(); size != 16 && size != 24 && size != 32) {
    return refuse("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH",
                  "An AES key has 16, 24 or 32 bytes, not " + std::to_string(size) + ".");
  }
  for (const Mode& mode : kModes) {
    if (!SameLetters(name, mode.name) ||
        !(SameLetters(padding, "DEFAULT") || SameLetters(padding, mode.padding))) {
      continue;
    }
    if (aad.bytes.empty() || mode.tag_bytes > 0) return &mode;
    return refuse("UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only GCM takes authenticated data.");
  }
  return refuse("UNSUPPORTED_FEATURE.AES_MODE",
                "AES has the modes ECB and CBC with the padding PKCS, and GCM with NONE.");
}

class Cipher {
 public:
  bool Start(const Mode& mode, bool encrypts, View key, View iv, View aad) {
    const EVP_CIPHER* kind = mode.ciphers[key.size() / 8 - 2]();
    // Naming the cipher again would make OpenSSL look it up again.
    const EVP_CIPHER* changed = std::exchange(kind_, kind) == kind ? nullptr : kind;
    int size = 0;
    return EVP_CipherInit_ex(context_.get(), changed, nullptr, BytesOf(key), BytesOf(iv),
                             encrypts) == 1 &&
           (aad.empty() || EVP_CipherUpdate(context_.get(), nullptr, &size, BytesOf(aad),
                                            static_cast<int>(aad.size())) == 1);
  }

  bool Append(View input, std::string& out) {
    size_t room = input.size() + size_t{2} * EVP_MAX_BLOCK_LENGTH;
    out.resize(out.size() + room);
    int size = 0;
    if (EVP_CipherUpdate(context_.get(), EndOf(out, room), &size, BytesOf(input),
                         static_cast<int>(input.size())) != 1) {
      return false;
    }
    room -= size;
    if (EVP_CipherFinal_ex(context_.get(), EndOf(out, room), &size) != 1) return false;
    out.resize(out.size() - room + size);
    return true;
  }

  bool AppendTag(size_t size, std::string& out) {
    out.resize(out.size() + size);
    return size == 0 || Control(EVP_CTRL_AEAD_GET_TAG, size, EndOf(out, size));
  }
  bool ExpectTag(View tag) {
    return tag.empty() || Control(EVP_CTRL_AEAD_SET_TAG, tag.size(), const_cast<char*>(tag.data()));
  }

 private:
  bool Control(int request, size_t size, void* bytes) {
    return EVP_CIPHER_CTX_ctrl(context_.get(), request, static_cast<int>(size), bytes) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
  const EVP_CIPHER* kind_ = nullptr;
};

std::optional<Binary> Encrypt(Call& call, Binary input, Binary key, View name, View padding,
                              Binary iv, Binary aad) {
  const Mode* mode = CheckedMode(call, name, padding, key, aad);
  if (mode == nullptr) return std::nullopt;
  if (!iv.bytes.empty() && iv.bytes.size() != mode->iv_bytes) {
    throw SqlError(mode->iv_bytes == 0 ? "UNSUPPORTED_FEATURE.AES_MODE_IV"
                                       : "INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
                   std::string(mode->name) + " takes an initialization vector of " +
                       std::to_string(mode->iv_bytes) + " bytes.");
  }
  std::string& out = call.Scratch() = iv.bytes;
  out.resize(mode->iv_bytes);
  const bool has_iv = out.size() == iv.bytes.size() ||
                      RAND_bytes(EndOf(out, out.size()), static_cast<int>(out.size())) == 1;
  Cipher& cipher = call.State<Cipher>();
  if (has_iv && cipher.Start(*mode, true, key.bytes, out, aad.bytes) &&
      cipher.Append(input.bytes, out) && cipher.AppendTag(mode->tag_bytes, out)) {
    return Binary{out};
  }
  throw SqlError("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "OpenSSL refuses to encrypt.");
}

std::optional<Binary> Decrypt(Call& call, Binary input, Binary key, View name, View padding,
                              Binary aad) {
  const Mode* mode = CheckedMode(call, name, padding, key, aad);
  if (mode == nullptr) return std::nullopt;
  const View all = input.bytes;
  if (all.size() >= mode->iv_bytes + mode->tag_bytes) {
    const size_t tag_at = all.size() - mode->tag_bytes;
    Cipher& cipher = call.State<Cipher>();
    if (cipher.Start(*mode, false, key.bytes, all.substr(0, mode->iv_bytes), aad.bytes) &&
        cipher.ExpectTag(all.substr(tag_at)) &&
        cipher.Append(all.substr(mode->iv_bytes, tag_at - mode->iv_bytes), call.Scratch())) {
      return Binary{call.scratch};
    }
  }
  return FailUnlessTry(call, "INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
                       "The value is damaged, or it was encrypted with another key, mode or "
                       "authenticated data. Use try_aes_decrypt to get NULL.");
}

// Equal values must not share a random initialization vector.
ExprPtr ResolveEncrypt(Binding& call) {
  const ExprPtr made = call.MakeByOverload();
  const bool repeats =
      SameLetters(call.args[2]->value.bytes(), "ECB") || !Fold(call.args[4])->value.bytes().empty();
  return repeats ? made : AsVolatile(made);
}

}  // namespace

void RegisterCipherFunctions(FunctionRegistry& registry) {
  const ExprPtr none = MakeLiteral(TypeId::kBinary, Value::Bytes(""));
  const ExprPtr padding = StringLiteral("DEFAULT");
  const ExprPtr mode = StringLiteral("GCM");
  registry.AddScalar<Encrypt>("aes_encrypt").Default(none).Default(none);
  registry.Add("aes_encrypt", 2, 6, ResolveEncrypt).Default(padding).Default(mode);
  registry.AddScalar<Decrypt>("aes_decrypt").Default(none).Default(padding).Default(mode);
  registry.AddTry("try_aes_decrypt", "aes_decrypt");
}

}  // namespace minispark::sql
