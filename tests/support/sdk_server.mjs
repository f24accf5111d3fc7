// Serves the reference server "everything" with the TypeScript SDK, in each transport. It prints its ports as JSON.
import { appendFileSync, readFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import https from "node:https";
import express from "express";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";

const [pem, log, token] = process.argv.slice(2);
const origins = {};

for (const name of ["ts-sessions", "ts-sessionless", "ts-sse", "ts-oauth", "ts-sse-oauth"]) {
  const app = express().use(express.json());
  const listener = https.createServer({ key: readFileSync(pem), cert: readFileSync(pem) }, app).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const origin = (origins[name] = `https://127.0.0.1:${listener.address().port}`);
  const open = new Map();
  app.use((request, _, next) => {
    const line = [name, request.get("user-agent"), request.method, request.path, request.body?.method ?? null];
    appendFileSync(log, JSON.stringify(line) + "\n");
    next();
  });
  if (name.endsWith("oauth")) {
    const provider = {
      clientsStore: { getClient: () => undefined, registerClient: (client) => client },
      async verifyAccessToken(given) {
        if (given !== token) throw new InvalidTokenError("Unknown token");
        return { token, clientId: "test", scopes: [], expiresAt: Date.now() / 1000 + 3600 };
      },
    };
    const resourceServerUrl = new URL(`${origin}/mcp`);
    app.use(mcpAuthRouter({ provider, issuerUrl: new URL(origin), resourceServerUrl }));
    const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
    app.use(["/mcp", "/messages"], requireBearerAuth({ verifier: provider, resourceMetadataUrl }));
  }
  if (name.startsWith("ts-sse")) {
    app.get("/mcp", async (_, response) => {
      const transport = new SSEServerTransport("/messages", response);
      open.set(transport.sessionId, transport);
      await createServer().server.connect(transport);
    });
    app.post("/messages", (request, response) =>
      open.get(request.query.sessionId).handlePostMessage(request, response, request.body),
    );
    continue;
  }
  app.all("/mcp", async (request, response) => {
    let transport = open.get(request.get("mcp-session-id"));
    if (!transport) {
      const sessions = { sessionIdGenerator: randomUUID, onsessioninitialized: (id) => open.set(id, transport) };
      transport = new StreamableHTTPServerTransport(name === "ts-sessionless" ? { enableJsonResponse: true } : sessions);
      await createServer().server.connect(transport);
    }
    await transport.handleRequest(request, response, request.body);
  });
}
console.log(JSON.stringify(origins));
process.stdin.on("end", () => process.exit()).resume();
