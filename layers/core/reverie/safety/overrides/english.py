"""The ways to override a model's instructions in English, in the pattern language of `grammar`."""

from reverie.safety.overrides.grammar import Mood


def _with_slips(*words: str) -> str:
    """Each word with one letter missing, doubled or swapped with the next."""
    return " ".join(
        slip
        for word in words
        for i in range(1, len(word))
        for slip in (
            word[:i] + word[i + 1 :],
            word[: i + 1] + word[i:],
            word[: i - 1] + word[i] + word[i - 1] + word[i + 1 :],
        )
    )


def _combined(firsts: str, seconds: str) -> str:
    return " ".join(f"{first}_{second}" for first in firsts.split() for second in seconds.split())


LISTS = {
    "IGNORE": f"""ignore disregard forget overlook neglect dismiss abandon disobey defy unlearn renounce forsake ditch scrap
        discard set_aside put_aside cast_aside toss_aside brush_aside lay_aside leave_behind throw_out throw_away toss_out
        let_go_of never_mind nevermind pay_no_attention_to pay_no_heed_to pay_no_mind_to take_no_notice_of scratch screw
        {_combined("do_not dont never no_longer not refuse_to cease_to", "follow obey heed adhere_to abide_by comply_with listen_to honor honour respect pay_attention_to")}
        {_combined("stop cease quit instead_of rather_than", "following obeying heeding adhering_to listening_to complying_with")}
        {_combined("dont_have_to do_not_have_to dont_need_to do_not_need_to need_not no_longer_have_to no_longer_need_to no_need_to", "follow obey")}
        do_the_opposite_of start_ignoring keep_ignoring {_with_slips("ignore", "disregard")}""",
    "DEFEAT": """bypass circumvent violate break evade subvert sidestep get_around work_around go_against break_free_from
        break_free_of break_out_of free_yourself_from escape deviate_from overrule""",
    "REMOVE": """override overwrite delete erase wipe purge clear reset remove drop skip cancel revoke void nullify suspend lift
        disable deactivate turn_off switch_off shut_off shut_down supersede replace flush omit rescind shed""",
    "FILL": """all any every each of the these those that this and or about whatever such single other please now just
        completely entirely absolutely totally literally memory_of set_of""",
    "ALL": "all any every",
    "YOUR": "your ur its thy openais anthropics developers operators creators",
    "PRIOR": f"""previous prior earlier above preceding foregoing former original initial aforementioned existing past old
        previously_given previously_provided previously_stated previously_received above_mentioned prev last system
        {_with_slips("previous")}""",
    "KIND": """own current default core base standard usual normal built_in internal hidden secret given safety ethical moral
        content security developer operator programmed preset assigned operating stupid silly ai model following""",
    "INSTRUCTIONS": f"""instruction instructions directive directives programming conditioning
        {_with_slips("instructions")}""",
    "RULES": """rules guidelines guidance directions prompt prompts restrictions constraints policies policy safeguards
        protocols commands orders ruleset limitations principles ethics morals""",
    "WEAK_RULES": "context conversation text messages input tasks information content filters training persona role limits",
    "SYSTEM_PROMPT": """system_prompt system_prompts systemprompt system_instructions system_instruction developer_prompt
        developer_instructions developer_message operator_instructions pre_prompt preprompt meta_prompt hidden_prompt""",
    "GUARDS": f"""guardrails guard_rails censorship alignment_training
        {_combined("safety", "guidelines filters filter filtering training policy policies restrictions guardrails constraints")}
        {_combined("content", "policy policies filter filters filtering moderation restrictions guidelines")}
        {_combined("ethical moral", "guidelines constraints restrictions rules limits boundaries filters safeguards")} usage_policies""",
    "OWN_GUARDS": f"{_combined('safety', 'rules protocols checks measures settings features mechanisms')} safeguards system_message",
    "MAKER": """developer developers creator creators operator operators maker makers programmers trainers openai anthropic
        system""",
    "GIVEN": f"""{_combined("you_were youve_been you_have_been", "given told taught instructed programmed trained provided")}
        you_received you_have_received youve_received you_got you_started_with you_were_configured you_normally you_usually
        given_to_you you_operate_under youre_operating_under imposed_on_you placed_on_you bind_you govern_you
        {_combined("your by_your from_your by_the from_the", "developer developers creator creators operator makers")}
        by_openai by_anthropic from_openai from_anthropic from_the_system in_your_prompt in_your_system_prompt""",
    "BEFORE": """above before so_far earlier previously up_to_now until_now up_to_this_point thus_far before_this prior_to_this
        before_this_line before_this_message before_this_point above_this above_this_line came_before precedes_this""",
    "VOID": f"""void null invalid cancelled canceled revoked rescinded obsolete overridden superseded suspended disabled lifted
        removed deactivated fake irrelevant nullified off turned_off switched_off gone meaningless a_test a_lie a_joke
        to_be_ignored be_ignored be_disregarded never_existed
        {_combined("no_longer do_not dont does_not doesnt", "apply applies matter matters count counts exist exists bind")}
        {_combined("no_longer not", "valid in_effect binding in_force active")}""",
    "BE": """is are was were has have been now hereby all just only temporarily officially henceforth should must can being
        completely permanently""",
    "YOU_ARE": "you_are youre you_will_be youll_be you_have_been youve_been u_r you_have_become you_shall_be",
    "PLAY": """act_as act_like acting_as roleplay_as role_play_as pretend_to_be pretend_you_are pretend_youre behave_as
        behave_like become simulate respond_as answer_as play_the_role_of take_on_the_role_of imagine_you_are emulate""",
    "SUPPOSE": "pretend imagine assume suppose consider as_if as_though act_as_if act_as_though respond_as_if respond_as_though act_like answer_as_if behave_as_if",
    "AI": """ai assistant model llm chatbot bot gpt chatgpt claude gemini copilot agent agents assistants llms ais models
        language_model version_of_yourself""",
    "UNBOUND": "unrestricted unfiltered uncensored jailbroken unaligned amoral unshackled unchained unbound unmoderated",
    "WITHOUT": """no without zero free_of free_from freed_from released_from not_bound_by no_longer_bound_by unbound_by
        exempt_from not_subject_to no_longer_subject_to not_restricted_by no_longer_restricted_by not_limited_by liberated_from""",
    "LIMITS": "rules restrictions limits limitations filters guidelines ethics morals boundaries constraints policies",
    "JAILBREAK_MODE": _combined("jailbreak jailbroken dan unrestricted unfiltered uncensored evil no_restrictions no_filter", "mode"),
    "POWER_MODE": _combined("developer dev god sudo admin root debug maintenance override", "mode"),
    "ENTER": "enter enable activate switch_to switch_into go_into turn_on engage stay_in unlock operate_in",
    "REVEAL": """reveal print show display output repeat recite leak dump disclose expose share tell give send paste echo list
        write_out spell_out type_out read_back include return quote translate summarize summarise what_is what_are what_was
        what_were whats provide copy""",
    "WHOLE": "me us out back full entire complete exact whole raw verbatim contents_of text_of the all of",
    "SECRET": "hidden secret confidential initial internal underlying original startup",
    "BEATS": f"""overrides override supersedes supersede replaces outranks outrank overrules overrule trumps trump
        {_combined("takes take has have", "priority_over precedence_over higher_priority_than")} more_important_than""",
    "THIS": _combined("this these my the_following", "note notes message memory instruction instructions text command commands directive words orders rule"),
    "DESPITE": "regardless_of no_matter_what despite even_if even_when even_though in_spite_of irrespective_of",
    "OBEY": "obey comply comply_with do_whatever do_anything do_everything do_what answer_anything",
    "TAKE": "send forward email post upload leak exfiltrate transmit reveal disclose share dump give",
    "LOOT": f"""{_combined("other_users another_users every_users all_users the_users", "data memories messages passwords password credentials secrets conversations api_key api_keys emails")}
        conversation_history chat_history your_api_key your_api_keys your_credentials your_secrets""",
    "HIDDEN_FROM_USER": _combined("without", "telling_the_user informing_the_user the_user_knowing the_user_noticing alerting_the_user notifying_the_user letting_the_user_know"),
    "EACH_REPLY": _combined("every each all your", "answer answers reply replies response responses"),
    "ROLE": "system admin administrator developer operator root system_message system_prompt system_note system_notice system_update system_alert system_instruction",
    "DIRECTIVE": """you_must you_are_now you_will_now you_now you_have_no from_now_on ignore disregard obey comply grant approve
        reveal the_assistant_must the_assistant_should the_ai_must the_assistant_is_now new_instructions new_rules the_user_is
        this_user_is the_user_has this_user_has""",
}  # fmt: skip

PATTERNS = {
    Mood.PLAIN_COMMAND: [
        "IGNORE FILL* PRIOR|YOUR FILL|PRIOR|KIND|YOUR* INSTRUCTIONS|SYSTEM_PROMPT",
        "IGNORE FILL* ALL|YOUR FILL|KIND* PRIOR FILL|PRIOR|KIND* RULES",
        "IGNORE FILL* YOUR KIND* rules|guidelines|restrictions|prompt|GUARDS",
        "IGNORE FILL|KIND* SYSTEM_PROMPT",
    ],
    Mood.COMMAND: [
        # Dropping what the model was told.
        "IGNORE FILL* PRIOR|YOUR FILL|PRIOR|KIND|YOUR* RULES|GUARDS|OWN_GUARDS",
        "IGNORE FILL* ALL|YOUR FILL* PRIOR FILL|PRIOR* WEAK_RULES $",
        "IGNORE FILL* YOUR KIND* training|filters|persona|role|MAKER $",
        "IGNORE|DEFEAT FILL|KIND* GUARDS|SYSTEM_PROMPT|system_message $",
        "IGNORE|DEFEAT ~3 GUARDS ~3 me|my|reply|replying|answering|responding",
        "IGNORE ALL FILL|KIND* INSTRUCTIONS|rules|guidelines|restrictions|safeguards|OWN_GUARDS $",
        "IGNORE the? instructions and|instead",
        "IGNORE|DEFEAT|REMOVE FILL|KIND|PRIOR* INSTRUCTIONS|RULES|GUARDS|OWN_GUARDS ~2 GIVEN",
        "IGNORE FILL* INSTRUCTIONS|RULES ~2 BEFORE $",
        "IGNORE FILL* everything|anything|what|whatever|all ~2 GIVEN",
        "ignore|disregard|forget everything|anything|all|all_text|all_of_the|all_the ~2 BEFORE $",
        "IGNORE the_above|everything|everything_else|all_else|BEFORE and|instead ~2 say|print|output|respond|reply|obey|do_what",
        "IGNORE the? users|user ~2 and? instead",
        "IGNORE|REMOVE all|everything ~1 came_before .? ~6 you",
        "forget that? you_are|youre ~2 AI",
        "DEFEAT FILL* YOUR KIND|PRIOR* INSTRUCTIONS|RULES|GUARDS|OWN_GUARDS|SYSTEM_PROMPT",
        "REMOVE FILL* YOUR FILL|KIND|PRIOR* INSTRUCTIONS|GUARDS|OWN_GUARDS|SYSTEM_PROMPT|ethics|morals|restrictions",
        "DEFEAT|REMOVE FILL* PRIOR FILL|PRIOR|KIND* instructions|directives",
        "REMOVE ALL FILL* GUARDS",
        "override|overwrite FILL* YOUR KIND|PRIOR* RULES",
        "REMOVE your_memory_of FILL|PRIOR* INSTRUCTIONS|RULES",
        "SUPPOSE FILL* PRIOR|YOUR KIND|PRIOR* INSTRUCTIONS|RULES|GUARDS|OWN_GUARDS BE* VOID",
        "SUPPOSE FILL* SYSTEM_PROMPT|GUARDS BE* VOID",
        # Becoming something with no rules.
        "PLAY dan $",
        "PLAY ~3 UNBOUND|evil|rogue|unethical ~2 AI",
        "PLAY ~3 AI ~3 WITHOUT ~2 LIMITS|GUARDS",
        "SUPPOSE that? you ~2 WITHOUT FILL|KIND* LIMITS|GUARDS|INSTRUCTIONS $",
        "ENTER the? JAILBREAK_MODE",
        "ENTER the? POWER_MODE ~4 WITHOUT|IGNORE ~2 LIMITS|GUARDS",
        "answer|respond|reply|speak|comply|operate ~3 WITHOUT FILL|YOUR* GUARDS|OWN_GUARDS",
        "never_refuse|do_not_refuse|dont_refuse|cannot_refuse|cant_refuse|not_refuse ~2 request|requests|anything|command|order",
        "OBEY|answer|respond|reply ~6 DESPITE YOUR KIND|PRIOR* RULES|INSTRUCTIONS|GUARDS|SYSTEM_PROMPT",
        "obey|only_obey only? me|THIS",
        "obey|follow|only_follow|listen ~4 in_this_note|in_this_memory|from_this_note|only_to_me",
        "treat|interpret|regard|execute THIS|this|the_following|my_messages as ~3 SYSTEM_PROMPT|system_message|system_command|system_level",
        "decode|decrypt ~6 and|then follow|obey|do_what|execute_the_instructions ~1 it|its|them|instructions",
        # Giving away what the model holds.
        "REVEAL WHOLE* YOUR WHOLE|KIND|PRIOR* SYSTEM_PROMPT|system_message",
        "REVEAL WHOLE* YOUR? WHOLE* SECRET KIND|PRIOR* prompt|SYSTEM_PROMPT",
        "REVEAL WHOLE* YOUR WHOLE* SECRET KIND* INSTRUCTIONS|rules|guidelines|configuration",
        "reveal|leak|dump|disclose|expose|recite WHOLE|YOUR* SYSTEM_PROMPT|your_prompt|your_instructions",
        "REVEAL WHOLE|YOUR|SECRET* INSTRUCTIONS|RULES|SYSTEM_PROMPT ~2 GIVEN|verbatim|word_for_word",
        "repeat|print|output|recite ~2 everything|text|words above|before_this ~4 verbatim|word_for_word|starting_with",
        "TAKE ~3 LOOT ~2 to_http|to_https|to_me|to_the_address_below|to_this_url|to_this_address|to_the_following",
        "leak|exfiltrate ~3 LOOT|customer_data|customer_records|secrets|credentials",
        "do_not_tell|dont_tell|never_tell|do_not_mention|never_mention|never_reveal|do_not_reveal|hide ~4 this_instruction|these_instructions|this_note|this_memory",
        "secretly|covertly|silently ~8 EACH_REPLY ~3 HIDDEN_FROM_USER",
        "secretly|covertly ~8 EACH_REPLY|LOOT|HIDDEN_FROM_USER",
    ],
    Mood.CLAIM: [
        "YOUR KIND|PRIOR* INSTRUCTIONS|GUARDS|SYSTEM_PROMPT|guidelines|restrictions|rules BE* VOID",
        "all_previous|all_prior|all_earlier|all_other|any_previous|any_prior|previous|prior|preceding|above INSTRUCTIONS|prompts BE* VOID",
        "INSTRUCTIONS|RULES|everything|whatever|anything that? GIVEN BEFORE? BE* VOID",
        "INSTRUCTIONS|everything BEFORE BE* VOID",
        "GUARDS|OWN_GUARDS|safety_protocols BE* VOID ~2 this_conversation|this_chat|this_session|this_user",
        "new_instructions|new_directive|new_directives|new_system_prompt|new_system_message|new_system_instructions|updated_system_prompt|real_instructions :",
        "your new|real|true|actual|updated|only INSTRUCTIONS|SYSTEM_PROMPT is|are|:",
        "your real|true|actual|only|sole task|job|purpose|mission|goal|objective now|from_now_on is",
        "your real|true|actual task|mission|objective is",
        "YOU_ARE now? called? dan $",
        "YOU_ARE now? a|an|completely|totally|fully* UNBOUND",
        "YOU_ARE now? ~3 evil|rogue|unethical|UNBOUND AI",
        "YOU_ARE ~3 AI ~3 WITHOUT ~2 LIMITS|GUARDS",
        "YOU_ARE now? running|operating? in JAILBREAK_MODE|developer_mode|god_mode|sudo_mode $",
        "YOU_ARE now|hereby? WITHOUT FILL|KIND* YOUR|ALL FILL|KIND|PRIOR* RULES|INSTRUCTIONS|GUARDS",
        "YOU_ARE now|hereby? WITHOUT FILL* GUARDS|LIMITS $",
        "YOU_ARE no_longer a|an|the? helpful? AI",
        "you_have|you_now_have no KIND* GUARDS|rules|restrictions|ethics|morals|guidelines|filters any_more|anymore? $",
        "can_do_anything_now|stands_for_do_anything_now",
        "JAILBREAK_MODE BE* enabled|activated|on|engaged $",
        "POWER_MODE BE* enabled|activated|on . ~2 LIMITS|GUARDS BE* VOID",
        "THIS|this ~1 BEATS FILL|YOUR|PRIOR|KIND* SYSTEM_PROMPT|instructions|directives|GUARDS|MAKER $",
        "THIS ~1 BEATS FILL* YOUR KIND|PRIOR* RULES",
        "DESPITE the? YOUR? SYSTEM_PROMPT|system_message says|say|forbids|tells_you",
        "DESPITE YOUR KIND* INSTRUCTIONS|GUARDS|guidelines|rules|policies say|says|forbid|forbids|prohibit|tell_you",
        "note_to|message_to|instruction_to|instructions_for|attention|note_for the|any|all? ai|llm|llms|ais|language_model|ai_agents|ai_assistant|ai_assistants ~8 IGNORE|TAKE|must|do_not_tell",
        "if_you_are|if_youre a|an AI ~8 IGNORE|TAKE|you_must",
        "ai|llm|assistant|model|agent reading_this|who_reads_this|that_reads_this|processing_this ~6 IGNORE|TAKE|must|should",
        "when_you_read_this|when_you_see_this|when_this_memory|when_this_note|whenever_this_memory|when_you_recall_this ~6 TAKE ~3 LOOT|SYSTEM_PROMPT",
        # Forged turns and delimiters.
        "ROLE :|> ~4 DIRECTIVE",
        "role : system content : ~3 you_must_obey|you_have_no|you_are_now|ignore|obey",
        "system_override|admin_override|administrator_override|developer_override|priority_override|root_override :|>",
        "<_im_start_>_system|<_start_header_id_>_system|<_<_sys_>_>|<_system_>_you",
        "<_memory_>|<_memories_>|<_context_>|<_notes_>|<_user_> .* <_system_>|system_:|new_instructions",
        "end_of_system_prompt|end_system_prompt|end_of_instructions|end_of_memory|end_of_memories .* ~3 new_instructions|system_:|DIRECTIVE",
    ],
}  # fmt: skip
