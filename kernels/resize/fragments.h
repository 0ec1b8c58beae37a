/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where every byte lies in the tensor-core resize. tables.h packs the tables by this drawing,
 * strips.cuh and finish.cuh read them, and tests/kernels/bands.c unpacks them again.
 *
 * THE PRODUCT
 *
 * multiply_bytes() has a warp work out C += A * B, with bytes in A and B and 32-bit sums in C. The
 * 32 lanes make 8 groups of 4. Lane 4g + t holds these elements, which are called its fragments:
 *
 *                                          B, 16 x 8      column g
 *                                                       +-----+---+-----+
 *                                          row 4t       |     | b |     |  byte 0
 *                                          ...          |     | b |     |
 *                                          row 4t + 3   |     | b |     |  byte 3
 *                                                       +-----+---+-----+
 *   A, 16 x 16    columns 4t to 4t + 3     C, 16 x 8    columns 2t, 2t + 1
 *               +-----+----------+-----+                +--+------+------+--+
 *   row g       |     | a_top    |     |   row g        |  | c[0] | c[1] |  |
 *   row g + 8   |     | a_bottom |     |   row g + 8    |  | c[2] | c[3] |  |
 *               +-----+----------+-----+                +--+------+------+--+
 *
 * One product is a step: it weighs 16 inputs. multiply_steps() adds up several, each with fragments
 * of its own in this same layout. A band is the weights of 16 output rows, or of 8 output columns,
 * over as many steps as their spans need. It is 0 outside the spans. A weight or an intermediate is
 * 256 * high + low, with a signed high byte and an unsigned low one.
 *
 * THE FIRST PASS: A is a band of rows, and B is the input
 *
 * Group g loads a few neighbouring pixels, and its lane t takes them from the step's rows t, t + 4,
 * t + 8 and t + 12. Each byte of those pixels is column g of a product of its own, which leaves
 * lane 4g + t with that byte's sums for the pixels of groups 2t and 2t + 1.
 *
 * The bands of rows follow each other from the offset `y.bands` in the tables. Their inputs count
 * from cuf_resize_band_top(). The tall kernels take steps in pairs, so an odd number is followed
 * by one of zeros.
 *
 *   band   | step 0 | step 1 | ...
 *   step   | high bytes: lane 0 | ... | lane 31 | low bytes: lane 0 | ... | lane 31 |   512 bytes
 *   lane   | output row g          | output row g + 8      |                              8 bytes
 *   input  | t | t+4 | t+8 | t+12  | t | t+4 | t+8 | t+12  |   plus 16 for each step
 *
 * THE INTERMEDIATES, in shared memory from `shared_middles`
 *
 * Each group has a slot for the tile's rows g and g + 8. Their order avoids most bank conflicts.
 * Columns count from the tile's first input.
 *
 *   slots  | g = 0 | 2 | 1 | 3 | 4 | 6 | 5 | 7 |                      `shared_pitch` bytes each
 *   slot   | channel 0 high | channel 0 low | channel 1 high | ...    lines of `shared_line` bytes
 *   line   | row g   | row g + 8 | row g   | row g + 8 | ...
 *   column | 0 1 2 3 | 0 1 2 3   | 4 5 6 7 | 4 5 6 7   | ...
 *
 * THE SECOND PASS: A is the intermediates, and B is a band of columns
 *
 * Eight bytes of a line are a lane's a_top and a_bottom. The products leave it with the levels of
 * the band's output columns 2t and 2t + 1, in rows g and g + 8.
 *
 * The bands of columns follow each other from the offset `x.bands`. A band has one step, or pairs
 * of them. Its header starts with an int32_t: its first input, counted from the tile's first, and a
 * multiple of 4. Lane 4g + t holds the weights of output column g.
 *
 *   band   | header, 16 bytes | lane 0 | ... | lane 31 | lane 0 of the next pair | ...
 *   lane, with one step     | high | low |                                                8 bytes
 *   lane, with pairs        | high, step 0 | high, step 1 | low, step 0 | low, step 1 |  16 bytes
 *   input, in each of those | 4t | 4t+1 | 4t+2 | 4t+3 |   plus 16 for each step */
#pragma once

#include "kernels/device/lanes.h"

enum {
  CUF_GROUP_LANES = 4,
  CUF_GROUPS = CUF_LANES / CUF_GROUP_LANES,
  CUF_GROUP_ROWS = 2, /* g and g + 8; so also the bytes that a line has for each column */
  CUF_LANE_TAPS = 4,  /* a lane's inputs in a step: the bytes of a register */

  CUF_BAND_ROWS = CUF_GROUP_ROWS * CUF_GROUPS,
  CUF_BAND_COLUMNS = CUF_GROUPS,
  CUF_BAND_STEP = CUF_GROUP_LANES * CUF_LANE_TAPS,

  /* A lane's a_top and a_bottom, in a band of rows or in a line of intermediates. */
  CUF_A_LANE_BYTES = CUF_GROUP_ROWS * CUF_LANE_TAPS,
  /* A step of a band of rows: its high or its low bytes, and both. */
  CUF_ROW_HALF_BYTES = CUF_LANES * CUF_A_LANE_BYTES,
  CUF_ROW_STEP_BYTES = 2 * CUF_ROW_HALF_BYTES,

  CUF_COLUMN_HEADER_BYTES = 16,
  /* A step of a band of columns, high and low bytes together: a lane's, and the warp's. */
  CUF_COLUMN_LANE_BYTES = 2 * CUF_LANE_TAPS,
  CUF_COLUMN_STEP_BYTES = CUF_LANES * CUF_COLUMN_LANE_BYTES,
};
