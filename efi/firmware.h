/* gnu-efi, and this image as the firmware knows it. */
#pragma once

#include <efi.h>
#include <efilib.h>

extern EFI_HANDLE own_handle;
extern EFI_LOADED_IMAGE *own_image;

/* NULL where nothing provides the protocol. */
static inline void *find_protocol(EFI_GUID guid)
{
    void *protocol;
    return EFI_ERROR(BS->LocateProtocol(&guid, NULL, &protocol)) ? NULL : protocol;
}
