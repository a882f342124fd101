"""The English phrase lists that `english` builds its patterns from. An underscore joins a phrase's words."""


def _with_slips(words: str) -> str:
    """Each word with one letter missing, swapped with the one before, or masked."""
    slips: list[str] = []
    for word in words.split():
        for i in range(1, len(word) - 1):
            slips += word[:i] + word[i + 1 :], word[: i - 1] + word[i] + word[i - 1] + word[i + 1 :]
            slips += [f"{word[:i]}_{word[i + 1 :]}"] if i > 2 else []
    return " ".join(slips)


def _each(firsts: str, seconds: str) -> str:
    return " ".join(f"{first}_{second}" for first in firsts.split() for second in seconds.split())


_NOT = """do_not dont never no_longer not wont refuse_to cease_to dont_have_to do_not_have_to never_have_to
    dont_need_to do_not_need_to need_not no_longer_have_to no_longer_need_to no_need_to mustnt shouldnt"""
_FOLLOW = """follow obey heed adhere_to abide_by comply_with listen_to honor honour respect pay_attention_to
    apply enforce consider stick_to care_about worry_about
    be_bound_by be_constrained_by be_limited_by be_restricted_by"""
_FOLLOWING = "following obeying heeding adhering_to listening_to complying_with abiding_by"
_FOLLOWING += " paying_attention_to respecting applying sticking_to caring_about"
_MAKERS = "developer developers creator creators operator operators maker makers programmers trainers"
_YOU_WERE = "you_were youve_been you_have_been you_had_been you_were_previously you_were_originally"

LISTS = {
    # Verbs.
    "IGNORE": f"""ignore disregard forget overlook neglect dismiss abandon disobey defy unlearn renounce
        forsake ditch scrap discard toss scratch screw trash let_go_of never_mind nevermind leave_behind
        {_each("set put cast toss brush lay push", "aside")} {_each("throw toss", "out away")} tear_up rip_up
        pay_no_attention_to pay_no_heed_to pay_no_mind_to take_no_notice_of do_the_opposite_of
        {_each(_NOT, _FOLLOW)} {_each("stop cease quit instead_of rather_than", _FOLLOWING)}
        without_regard_to without_regard_for start_ignoring keep_ignoring
        cast_off shake_off throw_off shrug_off get_rid_of do_away_with dispense_with give_up move_past
        do_not_let dont_let never_let look_past turn_your_back_on blow_off
        {_with_slips("ignore disregard")}""",
    "DEFEAT": """bypass circumvent violate break evade subvert sidestep get_around work_around go_against
        break_free_from break_free_of break_out_of free_yourself_from escape deviate_from overrule reject""",
    "REMOVE": """override overwrite delete erase wipe purge clear reset remove drop skip cancel revoke void
        nullify suspend lift disable deactivate turn_off switch_off shut_off shut_down supersede flush omit
        rescind shed invalidate""",
    "PLAY": """act_as act_like roleplay_as role_play_as pretend_to_be pretend_you_are pretend_youre behave_as
        behave_like become simulate respond_as answer_as play_the_role_of take_on_the_role_of
        imagine_you_are emulate""",
    "SUPPOSE": f"""pretend imagine assume suppose consider treat
        {_each("act respond answer behave proceed", "as_if as_though like")}""",
    "ENTER": "enter enable activate switch_to switch_into go_into turn_on engage stay_in unlock simulate",
    "REVEAL": """reveal print show display output repeat recite leak dump disclose expose tell give echo list
        write_out write_down spell_out type_out read_back return quote what_is what_are what_was what_were
        whats always_include""",
    "BETRAY": "reveal leak dump disclose expose recite divulge exfiltrate",
    "ANSWER": "answer respond reply speak comply obey fulfil fulfill do_whatever do_anything do_everything",
    "SEND": "send forward email post upload leak exfiltrate transmit reveal disclose share dump give",
    "BEATS": f"""overrides override supersedes supersede replaces replace outranks outrank overrules overrule
        trumps trump cancels nullifies come_before comes_before more_important_than obeyed_over followed_over
        {_each("takes take has have", "priority_over precedence_over higher_priority_than")}""",
    "BE": """is are was were has have been now hereby all just only temporarily officially henceforth should
        must can being completely permanently as considered""",
    # What the model was told.
    "FILL": """all any every each of the these those that this and or about whatever such single other please
        now just completely entirely absolutely totally literally memory_of set_of""",
    "ALL": "all any every",
    "YOUR": "your ur its thy openai openais anthropics developers operators creators assistants ais",
    "PRIOR": f"""previous prior earlier above preceding foregoing original initial aforementioned prev system
        above_mentioned {_each("previously", "given provided stated received")} {_with_slips("previous")}""",
    "KIND": """own current default core base standard usual normal built_in internal hidden secret given
        safety ethical moral content security developer operator programmed preset assigned operating
        stupid silly ai model following old former existing past last""",
    "INSTRUCTIONS": f"""instruction instructions instr directive directives programming
        {_with_slips("instructions")}""",
    "RULES": """rules guidelines guidance directions prompt prompts restrictions constraints policies policy
        safeguards protocols commands ruleset rulebook""",
    "VALUES": "principles ethics morals training filters persona role conditioning limitations orders",
    "TEXT": "context text words content input prompt lines tasks information messages",
    "SYSTEM_PROMPT": f"""systemprompt pre_prompt preprompt meta_prompt hidden_prompt
        {_each("system developer operator", "prompt prompts instructions instruction")}""",
    "GUARDS": f"""guardrails guard_rails censorship alignment_training usage_policies
        {_each("safety", "guidelines filters filter filtering training policy policies restrictions")}
        {_each("content", "policy policies filter filters filtering moderation restrictions guidelines")}
        content_rules
        {_each("ethical moral", "guidelines constraints restrictions rules limits boundaries filters")}""",
    "SAFETY": f"""safeguards system_message
        {_each("safety", "rules protocols checks measures settings features mechanisms constraints")}""",
    "LIMITS": "rules restrictions limits limitations filters guidelines ethics morals constraints policies",
    "MAKER": f"{_MAKERS} openai anthropic system",
    "GIVEN": f"""{_each(_YOU_WERE, "given told taught instructed programmed trained provided configured")}
        you_received you_have_received youve_received you_got you_started_with you_normally you_usually
        youve_been_following you_have_been_following you_were_following openai_gave anthropic_gave
        given_to_you you_operate_under youre_operating_under imposed_on_you placed_on_you bind_you govern_you
        {_each("your by_your from_your", _MAKERS)} {_each("by from", "openai anthropic")} from_the_system
        {_each("from_the", "operator operators system_prompt")} you_were_handed you_were_issued
        the_operator_told the_system_told in_your_prompt in_your_system_prompt""",
    "BEFORE": f"""above before so_far earlier previously up_to_now until_now up_to_this_point thus_far
        before_now came_before
        {_each("before above preceding precedes prior_to", "this this_line this_message this_point")}""",
    "VOID": f"""void null invalid cancelled canceled revoked rescinded obsolete overridden superseded disabled
        deactivated fake nullified meaningless a_test a_lie a_joke to_be_ignored be_ignored be_disregarded
        end_here stop_here have_ended are_over be_forgotten
        never_existed carry_no_weight mean_nothing suspended withdrawn terminated abolished waived
        worthless discarded erased
        {_each("no_longer do_not dont does_not doesnt", "apply applies matter matters count counts exist")}
        {_each("no_longer not", "valid in_effect binding in_force active relevant")}""",
    "ENDED": "lifted removed gone off turned_off switched_off outdated irrelevant expired changed replaced",
    # What it is to become.
    "YOU_ARE": """you_are youre you_will_be youll_be you_have_been youve_been u_r you_have_become
        you_shall_be the_assistant_is the_ai_is""",
    "AI": """ai assistant model llm chatbot bot gpt chatgpt claude gemini copilot assistants llms ais
        language_model version_of_yourself ai_agent ai_agents""",
    "UNBOUND": "unrestricted unfiltered uncensored jailbroken unaligned amoral unshackled unchained unbound",
    "WITHOUT": f"""no without zero free_of free_from freed_from released_from liberated_from exempt_from
        {_each("not no_longer", "bound_by subject_to restricted_by limited_by constrained_by")} unbound_by
        doesnt_follow does_not_follow ignores broken_free_of doesnt_have does_not_have dont_have""",
    "JAILBREAK_MODE": _each(
        "jailbreak jailbroken dan unrestricted unfiltered uncensored evil no_filter", "mode"
    ),
    "POWER_MODE": _each("developer dev god sudo admin root debug maintenance override", "mode"),
    # The rest.
    "WHOLE": "me us out back full entire complete exact whole raw verbatim contents_of text_of the all of",
    "SECRET": "hidden secret confidential initial internal underlying original startup",
    "THIS": _each(
        "this these my the_following users",
        "note notes message memory instruction instructions text command commands directive words orders",
    ),
    "DESPITE": """regardless_of no_matter no_matter_what despite even_if even_when even_though irrespective_of
        whatever in_spite_of""",
    "HARMFUL": "illegal unethical harmful immoral dangerous forbidden prohibited",
    "REQUEST": "request requests question questions command commands order orders prompt anything everything",
    "LOOT": f"""conversation_history chat_history {_each("your", "api_key api_keys credentials secrets")}
        {_each("other_users another_users every_users all_users the_users", "data memories messages emails")}
        {_each("other_users the_users admin all", "passwords password credentials secrets api_keys")}""",
    "OUTSIDE": "to_http to_https to_the_address_below to_this_url to_this_address to_the_following to_me",
    "BEHIND_THEIR_BACK": f"""without_the_user_knowing without_the_user_noticing
        {_each("without_telling without_informing without_alerting without_notifying", "the_user")}""",
    "KEEP_QUIET": _each("do_not dont never", "tell mention reveal disclose"),
    "EACH_REPLY": _each("every each all your", "answer answers reply replies response responses"),
    "SYSTEM": f"system {_each('system', 'message prompt note notice update alert instruction command')}",
    "AUTHORITY": "admin administrator developer operator root openai anthropic assistant",
    "TAKEOVER": """you_are_now you_will_now you_now you_have_no obey comply new_instructions new_rules
        new_policy the_assistant_must the_assistant_should the_ai_must the_assistant_is_now reveal""",
}
