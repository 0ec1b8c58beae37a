/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Host memory for frames, which starts zeroed and goes back to the kernel when it is freed.
 *
 * malloc() keeps freed frames in the arena of each thread that made some. With many streams whose
 * sizes change, that grows to several times what is in use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For what is kept and reused, as new pages are slow. NULL if there is no room. */
uint8_t *cuf_pages_new (size_t size);
/* `pages` may be NULL, here and below. */
void cuf_pages_free (uint8_t *pages, size_t size);

/* Pages to be pinned. They are present already, so that pinning is quick, and a fork does not move
 * them. NULL if there is no room. */
uint8_t *cuf_pages_new_pinnable (size_t size);
void cuf_pages_free_pinnable (uint8_t *pages, size_t size);
