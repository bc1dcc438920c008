// Asks for a refund with the official TypeScript SDK, and prints what it saw as JSON.
import { createRequire } from "node:module";

const require = createRequire(process.env.MCP_SDK_DIR + "/");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const [url, token] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, ({ params }) => ({
  action: "accept",
  content: { option: params.requestedSchema.properties.option.enum[1] },
}));
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
const { tools } = await client.listTools();
const asked = await client.callTool({ name: "refund_order", arguments: { amount: 5 } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), asked: asked.structuredContent }));
await client.close();
