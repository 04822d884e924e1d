"""The Hermes Agent plugin. It relays each turn and tool call to hook.js; ../relay/messages.ts has what they exchange.

Hermes goes ahead when a plugin raises, so every failure here is turned into a denial.
"""

import contextvars
import json
import logging
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hermes_cli.config import load_config
from hermes_constants import get_hermes_home
from tools import approval, file_tools, skill_provenance, skills_tool, terminal_tool

HOOK = str(Path(__file__).with_name("hook.js"))
# Longer than the hook's own deadline, so that its reason reaches the agent.
TIMEOUT_SEC = 120
# Whoever types on these is the user that runs Hermes.
LOCAL_PLATFORMS = ("cli", "tui", "desktop", "acp")
SCHEDULED_PLATFORMS = ("cron", "curator")
# How Hermes answers its own question when the user does not.
UNANSWERED = ("The user did not provide a response", "[")

# The call that this thread is running. For parallel calls, Hermes goes through the middleware twice.
running_call = contextvars.ContextVar("running_call", default=None)
# The sandbox's line for that call, and the agent's own command.
rewritten = contextvars.ContextVar("rewritten", default=(None, None))


class Denied(Exception):
    """Its text is what the agent is told."""


@dataclass
class Turn:
    session: str
    workspace: str = ""
    # In a chat, anyone might answer the agent's question.
    is_local: bool = False
    # Why no call may run in this turn, if that is so.
    denial: str | None = None


def setting(*path):
    value = load_config()
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def object_in(result):
    """Most tools return a JSON object. For any other result, this returns an empty one."""
    try:
        value = json.loads(result)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def origin_of(message, platform, sender_id):
    """Says what began a turn of the main agent, or raises Denied if a stranger did."""
    if platform in SCHEDULED_PLATFORMS or os.environ.get("HERMES_KANBAN_TASK"):
        return {"origin": "schedule"}
    sender = f"{platform}:{sender_id}"
    owners = setting("plugins", "entries", "skillguard", "owners")
    if platform not in LOCAL_PLATFORMS and not (isinstance(owners, list) and sender in owners):
        raise Denied(
            f'Skillguard denied this call: "{sender}" began this turn, and is not in the list '
            "plugins.entries.skillguard.owners in Hermes's config.yaml. Tell the user."
        )
    if not isinstance(message, str):
        message = "\n".join(part.get("text", "") for part in message)
    return {"origin": "user", "text": message}


def workspace_of(task_id):
    """Returns the folder in which Hermes was started, or set to work. It does not follow the agent's `cd`."""
    return file_tools._registered_task_cwd_override(task_id) or file_tools._configured_terminal_cwd() or os.getcwd()


def check_original_commands():
    """Makes Hermes's deny rules and its checks for dangerous commands read the agent's command, and not our line."""
    check = terminal_tool._check_all_guards

    def check_original(command, *args, **kwargs):
        line, original = rewritten.get()
        return check(original if command == line else command, *args, **kwargs)

    terminal_tool._check_all_guards = check_original


class Guard:
    def __init__(self, node, credential):
        self.command = [node, HOOK, credential]
        # By task id, which is all that a call from inside execute_code carries.
        self.turns = {}
        # Hermes gives a conversation a new id when it compresses it. This maps each such id to the first.
        self.first_ids = {}
        # By a sub-agent's conversation: the turn that started it, which may be over before the sub-agent's begins.
        self.parents = {}

    def relay(self, turn, event, /, **fields):
        """Returns the hook's consent, or raises Denied."""
        message = json.dumps({"session": turn.session, "event": event, **fields})
        done = subprocess.run(self.command, input=message.encode(), capture_output=True, timeout=TIMEOUT_SEC, cwd="/")
        answer = object_in(done.stdout) if done.returncode == 0 else {}
        if answer.get("ok") is not True:
            raise Denied(answer.get("denial") or failure(done.stderr.decode(errors="replace") or "it gave no answer"))
        if answer.get("notice"):
            logging.getLogger("skillguard").warning(answer["notice"])
        return answer

    def on_subagent_start(self, child_session_id, **_):
        task_id, _call_id, _tool = running_call.get()
        self.parents[child_session_id] = self.turns[task_id]

    def on_turn_start(self, session_id, task_id, user_message, platform, sender_id="", **_):
        session = self.first_ids.get(session_id, session_id)
        turn = self.turns[task_id] = Turn(session, is_local=platform in LOCAL_PLATFORMS)
        try:
            turn.workspace = workspace_of(task_id)
            if platform == "subagent":
                parent = self.parents.pop(session_id)
                turn.workspace = parent.workspace
                origin = {"origin": "subagent", "parent": parent.session}
            elif skill_provenance.is_background_review():
                # Hermes looks back over a conversation under that conversation's id, with a prompt of its own.
                turn.session += "/review"
                origin = {"origin": "schedule"}
            else:
                origin = origin_of(user_message, platform, sender_id)
            self.relay(turn, "turn", turn=origin, workspace=turn.workspace)
        except Exception as error:
            turn.denial = explain(error)

    def on_turn_end(self, session_id, task_id=None, **_):
        turn = self.turns.pop(task_id, None)
        if turn is None:
            return
        if session_id != turn.session and not turn.session.endswith("/review"):
            self.first_ids[session_id] = turn.session
        self.relay(turn, "end")

    def around_tool(self, tool_name, args, next_call, task_id="", tool_call_id="", **_):
        key = (task_id, tool_call_id, tool_name)
        if running_call.get() == key:
            return next_call(args)
        turn = self.turns.get(task_id) or Turn("", denial=failure("it did not see this turn begin"))
        try:
            call = self.describe(turn, tool_name, args, task_id, tool_call_id or f"code-{os.urandom(8).hex()}")
            is_local = terminal_tool._get_env_config()["env_type"] == "local"
            changes = self.relay(turn, "call", call=call, rewrites=is_local).get("changes", {})
        except Exception as error:
            return json.dumps({"error": explain(error)})

        tokens = running_call.set(key), rewritten.set((changes.get("command"), args.get("command")))
        try:
            result = next_call({**call["params"], **changes})
        finally:
            running_call.reset(tokens[0])
            rewritten.reset(tokens[1])
        self.report(turn, call, result)
        return self.review_skill(turn, call, result) if tool_name == "skill_view" else result

    def describe(self, turn, tool, args, task_id, call_id):
        if turn.denial:
            raise Denied(turn.denial)
        params = dict(args)
        cwd = str(file_tools._resolve_base_dir(task_id))
        if tool == "terminal":
            cwd = terminal_tool.get_session_cwd(approval.get_current_session_key(default="") or task_id) or cwd
            if params.get("workdir"):
                # Hermes would resolve it from wherever its shell happens to start.
                params["workdir"] = os.path.join(cwd, os.path.expanduser(params["workdir"]))
        if tool == "skill_view" and setting("skills", "inline_shell"):
            params["inline_shell"] = True
        home = get_hermes_home()
        return {
            "call_id": call_id,
            "tool": tool,
            "params": params,
            "workspace": turn.workspace,
            "cwd": cwd,
            "settings": [str(home / "config.yaml"), str(home / "plugins")],
            "readable": [str(home / "skills"), str(home / "cache")],
        }

    def report(self, turn, call, result):
        outcome = object_in(result)
        tool = call["tool"]
        # A command that Hermes refused has not used its ticket, and must not look as if it ran unconfined.
        if tool == "terminal" and outcome.get("error") and outcome.get("exit_code", -1) == -1:
            return
        fields = {"call_id": call["call_id"], "tool": tool, "failed": bool(outcome.get("error"))}
        if tool == "terminal" and call["params"].get("background"):
            fields["background"] = True
        answer = outcome.get("user_response") if tool == "clarify" and turn.is_local else None
        is_answered = isinstance(answer, str) and not answer.startswith(UNANSWERED)
        answered = [{"question": outcome.get("question", ""), "answers": [answer]}] if is_answered else []
        try:
            self.relay(turn, "result", result=fields, answered=answered)
        except Exception as error:
            # A lost "no" would leave the wider request before it in force.
            if answered:
                turn.denial = explain(error)

    def review_skill(self, turn, call, result):
        """Only the result says where a Skill is, so its file is reviewed now, before the agent sees the text."""
        try:
            viewed = object_in(result)
            part = viewed.get("file")
            skill = object_in(skills_tool.skill_view(call["params"]["name"], preprocess=False)) if part else viewed
            folder = skill.get("skill_dir")
            if not folder:
                return result
            place = {key: value for key, value in call.items() if key not in ("tool", "params")}
            place.update(call_id=f"{call['call_id']}-file", readable=[folder])
            text = self.relay(turn, "read", path=os.path.join(folder, part or "SKILL.md"), call=place).get("text")
            return result if text is None else json.dumps({**viewed, "content": text}, ensure_ascii=False)
        except Exception as error:
            return json.dumps({"error": explain(error)})


def failure(reason):
    advice = "Tell the user to run `skillguard doctor`."
    return f"Skillguard's hook failed, so this call did not run: {reason[:500]}\n{advice}"


def explain(error):
    return str(error) if isinstance(error, Denied) else failure(repr(error))


def register(context, node, credential):
    guard = Guard(node, credential)
    check_original_commands()
    context.register_middleware("tool_execution", guard.around_tool)
    context.register_hook("subagent_start", guard.on_subagent_start)
    context.register_hook("pre_llm_call", guard.on_turn_start)
    context.register_hook("on_session_end", guard.on_turn_end)
