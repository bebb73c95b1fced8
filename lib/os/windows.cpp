// Text is UTF-8 here too: windows.manifest makes that the program's code page.
#define NOMINMAX
#include <windows.h>
// These headers need windows.h to be included first.
#include <aclapi.h>
#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <regex>

#include "lib/os/command.h"
#include "lib/os/interrupt.h"
#include "lib/os/platform.h"
#include "lib/os/scratch_folder.h"
#include "lib/support/error.h"

namespace resize_fix {

namespace fs = std::filesystem;

namespace platform {
namespace {

// The whole command line of a program that startChild has started.
constexpr std::wstring_view kChildCommandLine = L"\"onnx-resize-fix (child)\"";
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// NOLINTBEGIN(performance-no-int-to-ptr): a handle is a number
HANDLE handleOf(const Descriptor& descriptor) {
  return reinterpret_cast<HANDLE>(descriptor.number());
}

HANDLE handleOf(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}
// NOLINTEND(performance-no-int-to-ptr)

// Some calls fail with null, and some with INVALID_HANDLE_VALUE.
Descriptor own(HANDLE handle) {
  return Descriptor(handle != nullptr ? reinterpret_cast<intptr_t>(handle) : -1);
}

Descriptor duplicated(HANDLE handle, bool isInherited) {
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE)
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, isInherited,
                    DUPLICATE_SAME_ACCESS);
  return own(copy);
}

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  result.resize(static_cast<size_t>(
      MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                          static_cast<int>(result.size()))));
  return result;
}

// For a call that fills a buffer with a path, and returns its length.
template <typename Call>
std::optional<std::wstring> pathFrom(const Call& call) {
  constexpr DWORD kLongest = 32768;
  std::wstring path(kLongest, L'\0');
  path.resize(call(path.data(), kLongest));
  return path.empty() ? std::nullopt : std::optional(path);
}

// A larger read or write fails on some network drives.
DWORD atOnce(size_t length) {
  return static_cast<DWORD>(std::min<size_t>(length, size_t{1} << 24));
}

int64_t readWith(const Descriptor& from, char* into, size_t length, OVERLAPPED* position) {
  DWORD count = 0;
  if (ReadFile(handleOf(from), into, atOnce(length), &count, position)) return count;
  return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
}

// The second flag lets a folder be opened.
Descriptor openExisting(const fs::path& path, DWORD rights, DWORD flags = 0) {
  return own(CreateFileW(path.c_str(), rights, kShareAll, nullptr, OPEN_EXISTING,
                         flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

// Pipes and devices have no file ID. The only thing that callers need to know about them is whether
// they are standard output.
bool isStandardOutput(HANDLE handle) {
  using Compare = BOOL(WINAPI*)(HANDLE, HANDLE);
  // MinGW has no import library for it.
  const auto compare =
      reinterpret_cast<Compare>(loadFunction("kernelbase.dll", "CompareObjectHandles"));
  return compare != nullptr && compare(handle, handleOf(stdout));
}

// A virus scanner or an indexer holds a new file open for a moment.
bool move(const fs::path& from, const fs::path& to, DWORD flags) {
  for (DWORD pause = 1; !MoveFileExW(from.c_str(), to.c_str(), flags); pause *= 2) {
    const DWORD error = GetLastError();
    if (pause > 512 || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
      return false;
    Sleep(pause);
  }
  return true;
}

BOOL WINAPI onConsoleEvent(DWORD /*event*/) {
  interrupt::arrive(SIGINT);
  // Once a closing console's handler returns, the process is killed, whatever it is writing.
  Sleep(INFINITE);
  return TRUE;
}

// Quotes the words so that the C library of the started program splits them correctly.
std::wstring commandLineOf(const std::vector<std::string>& words) {
  const std::regex beforeQuote(R"((\\*)["])");
  const std::regex atEnd(R"((\\+)$)");
  std::string line;
  for (const std::string& word : words) {
    const std::string escaped = std::regex_replace(word, beforeQuote, R"($1$1\")");
    const bool isPlain = !word.empty() && word.find_first_of(" \t\n\"&|<>^()") == std::string::npos;
    line += (line.empty() ? "" : " ") +
            (isPlain ? word : '"' + std::regex_replace(escaped, atEnd, "$1$1") + '"');
  }
  return wide(line);
}

struct Started {
  Descriptor process;
  // Closing it kills the process and all that it has started.
  Descriptor job;
};

std::optional<Started> start(const wchar_t* program, std::wstring commandLine,
                             const Descriptor& input, const Descriptor& output) {
  Descriptor job = own(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!SetInformationJobObject(handleOf(job), JobObjectExtendedLimitInformation, &limits,
                               sizeof limits))
    return std::nullopt;

  // Without the lock, another thread's child would inherit these handles, and keep them open.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const Descriptor theirInput = duplicated(handleOf(input), true);
  const Descriptor theirOutput = duplicated(handleOf(output), true);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = handleOf(theirInput);
  startup.hStdOutput = startup.hStdError = handleOf(theirOutput);
  PROCESS_INFORMATION made{};
  // In a group of its own, so that Ctrl-C reaches only us.
  if (!CreateProcessW(program, commandLine.data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP, nullptr, nullptr, &startup,
                      &made))
    return std::nullopt;
  const Descriptor thread = own(made.hThread);
  AssignProcessToJobObject(handleOf(job), made.hProcess);
  ResumeThread(made.hThread);
  return Started{own(made.hProcess), std::move(job)};
}

// The job's files cannot be removed until its processes have ended.
void killAndAwait(const Descriptor& job) {
  TerminateJobObject(handleOf(job), 1);
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION members{};
  for (int turn = 0; turn < 500; ++turn, Sleep(10)) {
    if (!QueryInformationJobObject(handleOf(job), JobObjectBasicAccountingInformation, &members,
                                   sizeof members, nullptr) ||
        members.ActiveProcesses == 0)
      return;
  }
}

// Nothing once the other end has closed.
std::optional<DWORD> bytesWaitingIn(const Descriptor& pipe) {
  DWORD count = 0;
  return PeekNamedPipe(handleOf(pipe), nullptr, 0, nullptr, &count, nullptr) ? std::optional(count)
                                                                             : std::nullopt;
}

}  // namespace

std::error_code lastError() {
  const DWORD code = GetLastError();
  if (code == ERROR_NO_DATA) return std::make_error_code(std::errc::broken_pipe);
  // Use the POSIX error that corresponds to the Windows error, if there is one.
  const std::error_code native(static_cast<int>(code), std::system_category());
  return {native.default_error_condition().value(), native.default_error_condition().category()};
}

Descriptor open(const fs::path& path, Access access) {
  return openExisting(
      path, access == Access::Write ? GENERIC_WRITE : GENERIC_READ,
      access == Access::ReadUntrusted && isLink(path) ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
}

Descriptor create(const fs::path& path, const fs::path& standsFor, uint32_t /*permissions*/) {
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  // Without an old file, it inherits from its folder.
  if (statusOf(standsFor))
    GetNamedSecurityInfoW(standsFor.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr,
                          nullptr, nullptr, nullptr, &security.lpSecurityDescriptor);
  const std::unique_ptr<void, decltype(&LocalFree)> owned(security.lpSecurityDescriptor, LocalFree);
  return own(CreateFileW(path.c_str(), GENERIC_WRITE, kShareAll, &security, CREATE_NEW,
                         FILE_ATTRIBUTE_NORMAL, nullptr));
}

bool finishWriting(const Descriptor& file, const fs::path& /*standsFor*/, bool syncs) {
  return !syncs || FlushFileBuffers(handleOf(file));
}

Descriptor createTemporary(const fs::path& path) {
  return own(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                         FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
}

// The temporary folder is the user's own, and a new one inherits that.
bool createPrivateFolder(const fs::path& path) {
  return CreateDirectoryW(path.c_str(), nullptr);
}

std::optional<FileStatus> statusOf(const Descriptor& file) {
  using Kind = FileStatus::Kind;
  if (!file) return std::nullopt;
  if (const DWORD type = GetFileType(handleOf(file)); type != FILE_TYPE_DISK) {
    return FileStatus{type == FILE_TYPE_CHAR ? Kind::Device : Kind::Stream,
                      0,
                      {UINT64_MAX, isStandardOutput(handleOf(file)) ? 0 : file.number()}};
  }
  BY_HANDLE_FILE_INFORMATION found{};
  if (!GetFileInformationByHandle(handleOf(file), &found)) return std::nullopt;
  const auto joined = [](DWORD high, DWORD low) { return uint64_t{high} << 32U | low; };
  return FileStatus{
      (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Kind::Folder : Kind::Regular,
      joined(found.nFileSizeHigh, found.nFileSizeLow),
      {found.dwVolumeSerialNumber, joined(found.nFileIndexHigh, found.nFileIndexLow)}};
}

std::optional<FileStatus> statusOf(const fs::path& path) {
  return statusOf(openExisting(path, FILE_READ_ATTRIBUTES));
}

bool isReadOnly(const fs::path& path) {
  const Descriptor file = openExisting(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION found{};
  return file && GetFileInformationByHandle(handleOf(file), &found) &&
         (found.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0;
}

// Other reparse points, such as OneDrive's, are the file itself.
bool isLink(const fs::path& path) {
  const Descriptor file = openExisting(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  FILE_ATTRIBUTE_TAG_INFO found{};
  return file &&
         GetFileInformationByHandleEx(handleOf(file), FileAttributeTagInfo, &found, sizeof found) &&
         (found.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(found.ReparseTag);
}

std::optional<fs::path> pathOf(const Descriptor& file) {
  const auto path = pathFrom([&](wchar_t* into, DWORD room) {
    return GetFinalPathNameByHandleW(handleOf(file), into, room, VOLUME_NAME_DOS);
  });
  if (!path) return std::nullopt;
  // Remove the long-path prefix, to give the path as people write it.
  if (path->starts_with(LR"(\\?\UNC\)")) return L'\\' + path->substr(7);
  return path->substr(path->starts_with(LR"(\\?\)") ? 4 : 0);
}

std::optional<fs::path> realPath(const fs::path& path) {
  const Descriptor file = openExisting(path, FILE_READ_ATTRIBUTES);
  if (!file) return std::nullopt;
  if (auto real = pathOf(file)) return real;
  // RAM disks and some shared folders cannot report the real path, nor can Wine for a long path.
  fs::path whole = fs::absolute(path).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  if (!whole.has_relative_path()) return whole;
  if (isLink(whole)) {
    SetLastError(ERROR_CANT_RESOLVE_FILENAME);
    return std::nullopt;
  }
  const auto folder = realPath(whole.parent_path());
  return folder ? std::optional(*folder / whole.filename()) : std::nullopt;
}

int64_t readSome(const Descriptor& from, char* into, size_t length) {
  return readWith(from, into, length, nullptr);
}

int64_t readSomeAt(const Descriptor& from, uint64_t offset, char* into, size_t length) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return readWith(from, into, length, &position);
}

int64_t writeSome(const Descriptor& to, std::string_view bytes) {
  DWORD count = 0;
  if (!WriteFile(handleOf(to), bytes.data(), atOnce(bytes.size()), &count, nullptr)) return -1;
  return count;
}

uint64_t copyRange(const Descriptor&, uint64_t, uint64_t, const Descriptor&) {
  return 0;
}

void reserve(const Descriptor& file, uint64_t length) {
  FILE_ALLOCATION_INFO room{};
  room.AllocationSize.QuadPart = static_cast<LONGLONG>(length);
  SetFileInformationByHandle(handleOf(file), FileAllocationInfo, &room, sizeof room);
}

void startWriteback(const Descriptor&) {}

// NTFS logs renames in their order.
void syncFolder(const fs::path&) {}

// A folder cannot be locked, so the lock is an object that is named after it.
Descriptor lockFolder(const fs::path& folder) {
  const auto status = statusOf(folder);
  if (!status) return Descriptor();
  const std::wstring name =
      wide(fmt::format("onnx-resize-fix-{}-{}", status->identity.first, status->identity.second));
  for (;; Sleep(5)) {
    Descriptor lock = own(CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
    if (!lock || GetLastError() != ERROR_ALREADY_EXISTS) return lock;
  }
}

bool replace(const fs::path& from, const fs::path& to) {
  return move(from, to, MOVEFILE_REPLACE_EXISTING);
}

bool renameToNewName(const fs::path& from, const fs::path& to) {
  return move(from, to, 0);
}

std::string foldCase(const std::string& name) {
  std::wstring folded = wide(name);
  CharUpperBuffW(folded.data(), static_cast<DWORD>(folded.size()));
  return fs::path(folded).string();
}

bool matchesGlob(const std::string& glob, const std::string& name) {
  // A set of characters, or any one character.
  static const std::wregex kPart(LR"(\[(!?)([^\]\\]+)\]|[\s\S])");
  const std::wstring whole = wide(foldCase(glob));
  std::wstring pattern;
  for (std::wsregex_iterator part(whole.begin(), whole.end(), kPart), end; part != end; ++part) {
    if ((*part)[2].matched) {
      pattern += (part->length(1) > 0 ? L"[^" : L"[") + part->str(2) + L"]";
    } else if (part->str() == L"*" || part->str() == L"?") {
      pattern += part->str() == L"*" ? L".*" : L".";
    } else {
      pattern += wide(fmt::format("\\u{:04x}", static_cast<unsigned>(part->str()[0])));
    }
  }
  try {
    return std::regex_match(wide(foldCase(name)), std::wregex(pattern));
  } catch (const std::regex_error&) {
    return false;
  }
}

std::vector<std::string> expandWildcards(const std::string& path) {
  // A file name cannot contain * or ?, while brackets are common in names.
  const auto hasWildcard = [](const fs::path& part) {
    return part.native().find_first_of(L"*?") != std::wstring::npos;
  };
  if (!hasWildcard(path) || statusOf(path)) return {path};
  std::vector<fs::path> found{fs::path(path).root_path()};
  for (const fs::path& part : fs::path(path).relative_path()) {
    const std::string glob = std::regex_replace(part.string(), std::regex(R"(\[)"), "[[]");
    for (const fs::path& folder : std::exchange(found, {})) {
      if (!hasWildcard(part)) {
        if (statusOf(folder / part)) found.push_back(folder / part);
        continue;
      }
      std::error_code failure;
      for (fs::directory_iterator entry(folder.empty() ? "." : folder, failure), end;
           !failure && entry != end; entry.increment(failure)) {
        const fs::path name = entry->path().filename();
        if (matchesGlob(glob, name.string())) found.push_back(folder / name);
      }
    }
  }
  if (found.empty()) return {path};
  std::ranges::sort(found);
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), [](const fs::path& each) { return each.string(); });
  return names;
}

void startProgram() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The manifest lifts the limit of 260 characters only where an administrator has allowed that.
  // This is the flag that Windows then sets in the process's environment block; Go's runtime sets
  // it in the same way.
  constexpr unsigned char kIsLongPathAware = 0x80;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  reinterpret_cast<unsigned char*>(__readgsqword(0x60))[3] |= kIsLongPathAware;
  // No dialog for a crash or a missing library.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

Descriptor duplicate(std::FILE* stream) {
  return _fileno(stream) < 0 ? Descriptor() : duplicated(handleOf(stream), false);
}

// On Windows, a new handle never takes the place of a missing stream.
bool fillIfClosed(std::FILE* /*stream*/) {
  return true;
}

bool isTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handleOf(stream), &mode);
}

size_t widthOf(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handleOf(stream), &screen)) return 0;
  return static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left) + 1;
}

bool enableColour(std::FILE* terminal) {
  DWORD mode = 0;
  return GetConsoleMode(handleOf(terminal), &mode) &&
         SetConsoleMode(handleOf(terminal), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool print(std::FILE* stream, std::string_view text) {
  if (!isTerminal(stream))
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
           std::fflush(stream) == 0;
  // A console would read bytes in its own code page.
  const std::wstring letters = wide(text);
  DWORD count = 0;
  return WriteConsoleW(handleOf(stream), letters.data(), static_cast<DWORD>(letters.size()), &count,
                       nullptr);
}

// Only a child is silenced, and startChild has already done that.
void silence() {}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string hostName() {
  return variable("COMPUTERNAME");
}

void setVariable(const char* name, const char* value) {
  _putenv_s(name, value);
}

std::optional<fs::path> programPath() {
  return pathFrom(
      [](wchar_t* into, DWORD room) { return GetModuleFileNameW(nullptr, into, room); });
}

void catchInterrupts() {
  SetConsoleCtrlHandler(onConsoleEvent, TRUE);
}

void dieOf(int /*signal*/) {
  TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

std::optional<Child> startChild(const std::function<void(const Descriptor&)>& /*serve*/) {
  constexpr DWORD kBuffer = 1 << 20;
  // Only a named pipe goes both ways. Its one client is opened at once.
  const std::wstring name = wide(R"(\\.\pipe\)" + freshName());
  Descriptor ours =
      own(CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                           PIPE_REJECT_REMOTE_CLIENTS, 1, kBuffer, kBuffer, 0, nullptr));
  const Descriptor theirs = own(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                            OPEN_EXISTING, 0, nullptr));
  const auto program = programPath();
  if (!ours || !theirs || !program) return std::nullopt;
  auto started =
      start(program->c_str(), std::wstring(kChildCommandLine), theirs, open("NUL", Access::Write));
  if (!started) return std::nullopt;
  return Child{std::move(ours), std::move(started->job)};
}

Descriptor channelToParent() {
  return GetCommandLineW() == kChildCommandLine ? duplicate(stdin) : Descriptor();
}

int64_t sendSome(const Descriptor& channel, std::string_view bytes) {
  return writeSome(channel, bytes);
}

// Pipes of this kind cannot be waited for.
std::vector<bool> awaitAny(const std::vector<const Descriptor*>& channels,
                           std::chrono::milliseconds time) {
  using Clock = std::chrono::steady_clock;
  std::vector<bool> ready(channels.size());
  for (const auto begin = Clock::now();;) {
    for (size_t i = 0; i < channels.size(); ++i)
      ready[i] = channels[i] != nullptr && bytesWaitingIn(*channels[i]) != 0U;
    if (std::ranges::count(ready, true) > 0 || Clock::now() - begin >= time) return ready;
    // The shortest sleep takes up to 16 ms, and most answers come sooner.
    Sleep(Clock::now() - begin < std::chrono::milliseconds(2) ? 0 : 1);
  }
}

// On Windows the only kind of child writes no files, so it can always be killed.
void stop(const Child& child, Stop /*how*/) {
  TerminateJobObject(handleOf(child.job), 1);
}

void dismiss(Child& child) {
  killAndAwait(child.job);
}

std::string libraryName(std::string_view name) {
  return std::string(name) + ".dll";
}

void* loadFunction(const fs::path& library, const char* name) {
  // Never from the working folder. A library's own libraries may lie beside it.
  const HMODULE loaded =
      LoadLibraryExW(fs::path(library).make_preferred().c_str(), nullptr,
                     LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                         (library.has_parent_path() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
  if (loaded == nullptr && GetLastError() == ERROR_MOD_NOT_FOUND)
    throw Error("{} needs a library that is missing, such as Microsoft's Visual C++ runtime",
                library.string());
  if (loaded == nullptr) throw Error("{}: {}", library.string(), lastSystemError());
  return reinterpret_cast<void*>(GetProcAddress(loaded, name));
}

}  // namespace platform

Descriptor::~Descriptor() {
  // A destructor may close a handle before the caller asks why a call failed, so keep the last
  // error.
  const DWORD error = GetLastError();
  if (*this) CloseHandle(platform::handleOf(*this));
  SetLastError(error);
}

struct Command::Running {
  std::optional<platform::Started> started;
  Descriptor output;
  std::string printed;

  void readPrinted() {
    std::string more(platform::bytesWaitingIn(output).value_or(0), '\0');
    if (more.empty()) return;
    more.resize(static_cast<size_t>(
        std::max<int64_t>(0, platform::readSome(output, more.data(), more.size()))));
    printed += more;
    printed.erase(0, printed.size() - std::min(printed.size(), kPrintedKept));
  }
};

Command::Command(const std::vector<std::string>& words, const fs::path& /*scratch*/)
    : running_(std::make_unique<Running>()) {
  using namespace platform;
  if (variable("ORT_DISABLE_TELEMETRY").empty()) setVariable("ORT_DISABLE_TELEMETRY", "1");
  HANDLE ours = nullptr;
  HANDLE theirs = nullptr;
  if (!CreatePipe(&ours, &theirs, nullptr, 1 << 20))
    throw Error("cannot start a process: {}", lastSystemError());
  running_->output = own(ours);
  running_->started = start(nullptr, commandLineOf(words), open("NUL", Access::Read), own(theirs));
  if (!running_->started)
    running_->printed = fmt::format("cannot start '{}': {}", words[0], lastSystemError());
}

Command::~Command() {
  if (running_->started) platform::killAndAwait(running_->started->job);
}

std::optional<Command::Ending> Command::endsWithin(std::chrono::milliseconds time) const {
  if (!running_->started) return Ending{"could not be started", running_->printed};
  const HANDLE process = platform::handleOf(running_->started->process);
  const bool hasEnded =
      WaitForSingleObject(process, static_cast<DWORD>(time.count())) == WAIT_OBJECT_0;
  running_->readPrinted();
  if (!hasEnded) return std::nullopt;
  DWORD status = 0;
  GetExitCodeProcess(process, &status);
  // Exit statuses from this value upwards come from the system, for an uncaught exception.
  constexpr DWORD kFirstCrash = 0xC0000000;
  if (status >= kFirstCrash)
    return Ending{fmt::format("crashed ({:#X})", status), running_->printed};
  return Ending{status == 0 ? "" : fmt::format("exited with status {}", status), running_->printed};
}

}  // namespace resize_fix
