/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a filter's streams ask of it that it does not do. Each would otherwise be silently wrong. */
#pragma once

#include "gst/base/gstcufnegotiation.h"
#include "gst/element/gstcufreport.h"

/* `keeps_fields` says whether the filter would leave each row of an interlaced frame in its field.
 */
void gst_cuf_find_caveats (
    const GstCufNegotiation *negotiation, gboolean keeps_fields, GstCufNotices *notices);
