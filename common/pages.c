/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/pages.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* Less than this is not worth a mapping, of which a process may have only 65,530. */
  MIN_MAPPED_BYTES = 128 << 10
};

static uint8_t *
map (size_t size, int sharing)
{
  uint8_t *pages = mmap (NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);

  return pages == MAP_FAILED ? NULL : pages;
}

uint8_t *
cuf_pages_new (size_t size)
{
  if (size < MIN_MAPPED_BYTES)
    return calloc (1, size);

  uint8_t *pages = map (size, MAP_PRIVATE);
  /* A frame has more small pages than the processor keeps the addresses of. */
  if (pages)
    madvise (pages, size, MADV_HUGEPAGE);
  return pages;
}

void
cuf_pages_free (uint8_t *pages, size_t size)
{
  if (size < MIN_MAPPED_BYTES)
    free (pages);
  else if (pages)
    munmap (pages, size);
}

/* After a fork, a write to a private page moves the parent to a copy that the GPU does not see.
 * MAP_POPULATE would hold up every thread that maps anything, and the driver with them. */
uint8_t *
cuf_pages_new_pinnable (size_t size)
{
  const size_t page = (size_t) getpagesize ();
  uint8_t *pages = map (size, MAP_SHARED);

  for (size_t at = 0; pages && at < size; at += page)
    pages[at] = 0;
  return pages;
}

void
cuf_pages_free_pinnable (uint8_t *pages, size_t size)
{
  if (pages)
    munmap (pages, size);
}
