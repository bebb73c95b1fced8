#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "lib/os/descriptor.h"
#include "lib/support/system.h"

// What each system does in its own way: windows.cpp, or posix.cpp with one of linux.cpp, macos.cpp
// and web.cpp. A call that fails returns false, -1 or nothing, and lastError() says why.
namespace resize_fix::platform {

std::error_code lastError();

// Files.

enum class Access : uint8_t {
  Read,
  // For a file that someone else chose: follows no link, and does not wait for a pipe's writer.
  ReadUntrusted,
  // Something that exists, such as a device.
  Write,
};
Descriptor open(const std::filesystem::path& path, Access access);

// Read and write for everyone, which the umask then narrows.
constexpr uint32_t kUsualPermissions = 0666;
// Fails if the name is taken. The file is never more public than `standsFor`, if that exists.
// Otherwise it gets `permissions` less the umask, or on Windows the permissions of its folder.
Descriptor create(const std::filesystem::path& path, const std::filesystem::path& standsFor = {},
                  uint32_t permissions = kUsualPermissions);
// Gives a created file the owner and permissions of `standsFor`, and reports delayed write errors.
bool finishWriting(const Descriptor& file, const std::filesystem::path& standsFor, bool syncs);
// A private file that goes when it is closed.
Descriptor createTemporary(const std::filesystem::path& path);
// Fails if the name is taken.
bool createPrivateFolder(const std::filesystem::path& path);

struct FileStatus {
  enum class Kind : uint8_t { Regular, Folder, Device, Stream };
  Kind kind;
  uint64_t size;
  // The same under every name of one file.
  std::pair<uint64_t, uint64_t> identity;
  // The nine bits of POSIX. Windows has none, and gives the usual ones.
  uint32_t permissions = kUsualPermissions;
};
std::optional<FileStatus> statusOf(const Descriptor& file);
std::optional<FileStatus> statusOf(const std::filesystem::path& path);
// Whether the file exists, and either this user may not write to it or nobody may. The second case
// lets `chmod a-w` protect a file from root too.
bool isReadOnly(const std::filesystem::path& path);
// Also a junction on Windows.
bool isLink(const std::filesystem::path& path);
// Absolute, and through no link.
std::optional<std::filesystem::path> realPath(const std::filesystem::path& path);
// Where an open file really is.
std::optional<std::filesystem::path> pathOf(const Descriptor& file);

// Each returns the bytes done, which may be fewer; 0 at the end.
int64_t readSome(const Descriptor& from, char* into, size_t length);
int64_t readSomeAt(const Descriptor& from, uint64_t offset, char* into, size_t length);
int64_t writeSome(const Descriptor& to, std::string_view bytes);
// Appends a range without a buffer of ours. 0 if the system cannot.
uint64_t copyRange(const Descriptor& from, uint64_t offset, uint64_t length, const Descriptor& to);

// Hints, which a system may pass over.
void reserve(const Descriptor& file, uint64_t length);
// So that a sync has little left to wait for.
void startWriteback(const Descriptor& file);
void syncFolder(const std::filesystem::path& folder);
// Waits until no other writer of ours holds the folder, and holds it until the result is closed.
Descriptor lockFolder(const std::filesystem::path& folder);

// In one step. Windows refuses while `to` is open.
bool replace(const std::filesystem::path& from, const std::filesystem::path& to);
// Fails rather than replace a file.
bool renameToNewName(const std::filesystem::path& from, const std::filesystem::path& to);

// Names.

// The same for two names that differ only in what this system's disks ignore.
std::string foldCase(const std::string& name);
// One name against *, ? and [...].
bool matchesGlob(const std::string& glob, const std::string& name);
// What a shell would have made of an argument, where the shell leaves that to the program.
std::vector<std::string> expandWildcards(const std::string& path);

// Standard streams.

// Binary streams, long paths and a ready heap, where a program has to ask for those.
void startProgram();
// Nothing if the stream is closed.
Descriptor duplicate(std::FILE* stream);
// Opens the null device for a closed stream, so that no other file takes its place.
bool fillIfClosed(std::FILE* stream);
bool isTerminal(std::FILE* stream);
// In columns, or 0 if the stream is no terminal.
size_t widthOf(std::FILE* stream);
// False if the terminal would show escape sequences as text.
bool enableColour(std::FILE* terminal);
// UTF-8, flushed.
bool print(std::FILE* stream, std::string_view text);
// Sends this process's standard output and error nowhere.
void silence();

// Processes and signals.

// Empty if it is not set.
std::string variable(const char* name);
// Empty if it is not known.
std::string hostName();
void setVariable(const char* name, const char* value);
std::optional<std::filesystem::path> programPath();

// Leads Ctrl-C and its like to interrupt::arrive.
void catchInterrupts();
// Ends the process as if the signal had not been caught.
void dieOf(int signal);

struct Child {
  // For both directions.
  Descriptor channel;
  // Windows knows it by its job, and the others by its number.
  Descriptor job{};
  int process = -1;
};
// A fork that calls `serve` and ends with its parent. Windows has no fork, and starts the program
// anew, in which channelToParent() then answers.
std::optional<Child> startChild(const std::function<void(const Descriptor&)>& serve);
Descriptor channelToParent();
// As writeSome, but a closed channel raises no signal.
int64_t sendSome(const Descriptor& channel, std::string_view bytes);
// Waits for the first that can be read, or has closed, and says which. Null ones never can.
std::vector<bool> awaitAny(const std::vector<const Descriptor*>& channels,
                           std::chrono::milliseconds time);
enum class Stop : uint8_t {
  // Lets it remove its temporary files.
  Terminate,
  // The same, even if it ignores SIGTERM.
  Interrupt,
  Kill,
};
void stop(const Child& child, Stop how);
// Closes the channel, and waits until it has gone.
void dismiss(Child& child);

// Libraries.

// "libNAME.so" on Linux.
std::string libraryName(std::string_view name);
// A bare name is left to the system's search. Null if the library lacks the function. Throws Error
// if it does not load.
void* loadFunction(const std::filesystem::path& library, const char* name);

}  // namespace resize_fix::platform

namespace resize_fix {

inline std::string lastSystemError() {
  return platform::lastError().message();
}

}  // namespace resize_fix
