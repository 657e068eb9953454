import { commentApi } from "@deskhand/protocol";
import { done, handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { type CommentNeeds, createComments } from "./comments.ts";

export function postedComments(needs: CommentNeeds): Feature {
  const { list, post, reply, edit, remove, resolve, send } = createComments(needs);
  return {
    routes: [
      handle(commentApi.list, ({ params }) => list(params.task)),
      handle(commentApi.post, ({ params, body, ...by }) => post(params.task, body.comments, by)),
      handle(commentApi.reply, ({ params, body, ...by }) => reply(params.task, params.comment, body, by)),
      handle(commentApi.edit, ({ params, body, ...by }) => edit(params.task, params.comment, body.text, by)),
      handle(commentApi.remove, ({ params, ...by }) => remove(params.task, params.comment, by).then(done)),
      handle(commentApi.resolve, ({ params, body, ...by }) => resolve(params.task, params.comment, body.resolved, by)),
      handle(commentApi.send, ({ params, body, ...by }) => send(params.task, body, by).then(done)),
    ],
  };
}
