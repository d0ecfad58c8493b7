// What Go's Windows programs need and Wine 8 lacks. It is built as bcryptprimitives.dll, which each of them loads first.
#include <windows.h>
#include <winternl.h>

BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

// Go's runtime takes its random numbers from ProcessPrng.
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, (ULONG)size); }

enum { dispositionEx = 64, invalidInfoClass = 0xC0000003 };

// os.RemoveAll deletes by FileDispositionInformationEx. Where Windows lacks that, it says STATUS_INVALID_INFO_CLASS and
// Go deletes the older way. Wine says STATUS_NOT_IMPLEMENTED, and Go gives up.
static NTSTATUS NTAPI setInformation(HANDLE file, PIO_STATUS_BLOCK io, PVOID data, ULONG size, FILE_INFORMATION_CLASS class) {
  return (int)class == dispositionEx ? invalidInfoClass : NtSetInformationFile(file, io, data, size, class);
}

// Wine reports success and makes no link. This is what Windows tells most users.
static BOOLEAN WINAPI refuseLink(LPCWSTR name, LPCWSTR target, DWORD flags) {
  SetLastError(ERROR_PRIVILEGE_NOT_HELD);
  return FALSE;
}

// replace changes what GetProcAddress finds. Exports are 32-bit offsets, so this library must lie just above the other.
static BOOL replace(const char *library, const char *name, void *with) {
  char *base = (char *)GetModuleHandleA(library);
  IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  IMAGE_EXPORT_DIRECTORY *exports = (void *)(base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
  DWORD *names = (void *)(base + exports->AddressOfNames), *offsets = (void *)(base + exports->AddressOfFunctions), before;
  WORD *ordinals = (void *)(base + exports->AddressOfNameOrdinals);
  for (DWORD i = 0; i < exports->NumberOfNames; i++) {
    DWORD *offset = &offsets[ordinals[i]];
    if (!strcmp(base + names[i], name) && VirtualProtect(offset, sizeof *offset, PAGE_EXECUTE_READWRITE, &before)) {
      *offset = (char *)with - base;
    }
  }
  return (void *)GetProcAddress((HMODULE)base, name) == with;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
  return reason != DLL_PROCESS_ATTACH ||
         (replace("ntdll.dll", "NtSetInformationFile", setInformation) && replace("kernel32.dll", "CreateSymbolicLinkW", refuseLink));
}
