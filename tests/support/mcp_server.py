"""The smallest MCP server on standard input and output. Its tools are `read` and `write`."""

import json
import sys

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        results = {
            "initialize": {
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "notes", "version": "1"},
            },
            "tools/list": {
                "tools": [{"name": n, "inputSchema": {"type": "object"}} for n in ("read", "write")]
            },
        }
        if "id" in request:
            result = results.get(request["method"], {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
