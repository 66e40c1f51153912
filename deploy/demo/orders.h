#pragma once

/* Reads and validates some orders, and may encode them too. Returns a checksum of the work. */
double handle_orders(int encode);
