/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Host memory straight from the kernel. It starts zeroed, and goes back there when it is freed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Pages to be pinned. They are present already, so that pinning is quick, and a fork does not move
 * them. NULL if there is no room. */
uint8_t *cuf_pages_new_pinnable (size_t size);
/* `pages` may be NULL. */
void cuf_pages_free (uint8_t *pages, size_t size);
