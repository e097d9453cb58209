"""Stops a tool call that names the payment records."""

import json
import sys

if "payments" in json.dumps(json.load(sys.stdin)["tool_input"]):
    print("Payment records are not for the helpdesk.", file=sys.stderr)
    sys.exit(2)
