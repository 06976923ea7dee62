// Loads the server from the module that is built into the binary. See embedded.cmake.

#include "deploy/ui/http.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "common/file.h"
#include "common/status.h"
#include "deploy/ui/embedded.h"

namespace minispark::ui {

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Create(const std::string& certificate_file,
                                                               const std::string& key_file) {
  constexpr const char* kModule = "libminispark_http.so";
  const int memory = memfd_create(kModule, MFD_CLOEXEC);
  if (memory < 0) return ErrnoError("make room for", "the web server");
  const std::string path = absl::StrFormat("/proc/self/fd/%d", memory);
  MS_ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY));
  MS_RETURN_IF_ERROR(file.Write(EmbeddedFile(kModule).value_or("")));
  MS_RETURN_IF_ERROR(file.Close());
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "MinisparkNewHttpServer") : nullptr;
  if (entry == nullptr) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "Cannot load the web server: %s. It needs the library cpp-httplib.", dlerror()));
  }
  std::unique_ptr<HttpServer> server(reinterpret_cast<decltype(&MinisparkNewHttpServer)>(entry)(
      certificate_file.c_str(), key_file.c_str()));
  if (server != nullptr) return server;
  return absl::InvalidArgumentError(absl::StrFormat(
      "Cannot use %s with its key. Delete both, and run 'minispark certs'.", certificate_file));
}

}  // namespace minispark::ui
