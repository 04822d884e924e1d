import type { Database } from "better-sqlite3";
import type { MessageRecord, Messages } from "../../core/ports/store.ts";
import { documents, expiringRows } from "./table.ts";

export function createMessages(db: Database): Messages {
  const upsert = db.prepare("INSERT INTO messages VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data");
  return {
    ...expiringRows(db, "messages", "at"),
    get: documents<MessageRecord>(db, "SELECT data FROM messages WHERE sender = ? AND id = ?").one,
    put: (message) => void upsert.run(message.sender, message.id, message.at, JSON.stringify(message)),
  };
}
